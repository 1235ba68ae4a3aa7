"use strict";
// Keys are carried out one at a time, in order. The page shows only what the server has stored.

const ITEM_KEYS = "1234567890qwrtyiodgjklbm";
const SMALLEST = 11; // pixels, to which a pane's text shrinks to fit
const $ = (id) => document.getElementById(id);
const { address, xsrf } = document.body.dataset;
const windowId = (sessionStorage.window ??= String(Math.random()));
const undoable = [];
let view = null;
let queue = Promise.resolve();
let pending = 0;
let failures = 0;
let opening = true;
let names = false;
let choosingItem = false;
let commentIsNew = false; // typed, and not yet on its way
let commentsOnTheirWay = 0;
let commentTimer;

// Talking to the server

function request(action, keepalive = false) {
  const place = view?.question ? [view.question.id, view.pile.student] : null;
  const asked = { marker: $("marker").value.trim() || "A marker", window: windowId, place, most: view?.question?.most };
  return fetch(`${address}/act`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-XSRFToken": xsrf },
    body: JSON.stringify({ ...asked, ...action }),
    keepalive,
  });
}

async function ask(action) {
  const reply = await request(action).catch(() => {
    throw new Error("Not saved: the server does not answer. Run reglab mark again, and open its new address.");
  });
  const body = await reply.json().catch(() => ({}));
  if (reply.status === 403) throw new Error("Not saved. Open the address that reglab mark printed, with its token.");
  if (!reply.ok) throw new Error(`Not saved. ${body.message ?? reply.statusText}`);
  [view, opening] = [body, !view];
  show();
  if (view.conflict) throw new Error(view.conflict);
}

// After a failure, the keys that were already waiting are dropped: they were meant for what the marker saw before.
function enqueue(job) {
  sendComment();
  const before = failures;
  pending += 1;
  document.body.dataset.busy = "";
  $("saved").textContent = "Saving…";
  queue = queue.then(async () => {
    try {
      if (failures === before) {
        $("alert").hidden = true;
        await job();
      }
    } catch (error) {
      failures += 1;
      say("alert", error.message);
    }
    if (--pending === 0) {
      delete document.body.dataset.busy;
      $("saved").textContent = $("alert").hidden ? "All saved" : "Not saved";
      fit();
    }
  });
}

// Marking

async function save(changes, isComment = false) {
  const { entry, seen, student } = view.pile;
  const step = { place: [view.question.id, student], most: view.question.most, entry, isComment };
  await ask({ do: "save", seen, entry: { ...entry, ...changes } });
  const last = undoable.at(-1);
  const continues = isComment && last?.isComment && String(last.place) === String(step.place);
  undoable.push({ ...(continues ? undoable.pop() : step), seen: view.pile.seen });
}

// A comment takes its turn among the keys. If it is not saved, it stays in its box to be sent again.
function sendComment() {
  if (!commentIsNew) return;
  const comment = $("comment").value;
  let saved = false;
  commentIsNew = false;
  commentsOnTheirWay += 1;
  enqueue(async () => (await save({ comment }, true), (saved = true)));
  queue = queue.then(() => ((commentsOnTheirWay -= 1), (commentIsNew ||= !saved)));
}

async function undo() {
  const step = undoable.pop();
  if (!step) return say("notice", "There is nothing to undo.");
  await ask({ do: "save", place: step.place, most: step.most, seen: step.seen, entry: step.entry });
}

const sum = (items) => items.reduce((total, item) => total + item.points, 0);
const earning = () => view.question.items.filter((item) => item.points > 0);
const ticked = () => view.question.items.filter((item) => view.pile.entry.items?.includes(item.key));

function toggle(item) {
  const { items, points } = view.pile.entry;
  const keys = ticked().map(({ key }) => key);
  // Items that only take points off start from full marks, and on code from what the test gave.
  const start = view.question.code ? view.pile.auto : earning().length ? 0 : view.question.most;
  const base = items ? points : earning().length ? start : (points ?? start);
  const next = keys.includes(item.key) ? keys.filter((key) => key !== item.key) : [...keys, item.key];
  const nothingSaid = !next.length && base === start;
  return save(nothingSaid ? { items: null, points: null } : { items: next, points: base });
}

function full() {
  const { most } = view.question;
  const items = [];
  for (const item of earning()) if (sum(items) < most - 1e-9) items.push(item);
  if (!items.length) return save({ items: null, points: most });
  return save({ items: items.map(({ key }) => key), points: sum(items) < most - 1e-9 ? most - sum(items) : 0 });
}

function givePoints(points) {
  const { most } = view.question;
  if (points !== null && !(points >= 0 && points <= most)) throw new Error(`Not saved. Give from 0 to ${most} points.`);
  if (points === null || !ticked().length) return save({ items: null, points });
  return save({ items: ticked().map(({ key }) => key), points: points - sum(ticked()) });
}

const numberIn = (input) => (input.value.trim() ? Number(input.value.replace(",", ".")) : null);

function lookThrough(by) {
  const students = view.pile.seen.map(([student]) => student);
  const index = (students.indexOf(view.pile.student) + by) % students.length;
  return ask({ do: "show", place: [view.question.id, students.at(index)] });
}

function turnQuestion(by) {
  const index = view.questions.findIndex(({ id }) => id === view.question.id);
  return ask({ do: "question", id: view.questions.at((index + by) % view.questions.length).id });
}

const COMMANDS = {
  Enter: () => ask({ do: "next" }),
  " ": () => ask({ do: "next" }),
  ArrowLeft: () => ask({ do: "step", by: -1 }),
  ArrowRight: () => ask({ do: "step", by: 1 }),
  ArrowUp: () => lookThrough(-1),
  ArrowDown: () => lookThrough(1),
  "[": () => turnQuestion(-1),
  "]": () => turnQuestion(1),
  f: full,
  n: () => save({ items: earning().length ? [] : null, points: 0 }),
  u: undo,
  x: () => ask({ do: "apart" }),
};

// These act at once, so that what is typed next goes into the right box.
const AT_ONCE = {
  c: () => $("comment").focus(),
  p: () => ($("points").focus(), $("points").select()),
  a: () => edit(null),
  e: () => ((choosingItem = true), say("notice", "Press the key of the item to edit.")),
  h: () => ((names = !names), show()),
  v: () => open(`${address}/notebook?${new URLSearchParams({ student: view.pile.student, question: view.question.id })}`),
  "?": () => $("help").showModal(),
  PageDown: () => $("answer").scrollBy(0, $("answer").clientHeight * 0.8),
  PageUp: () => $("answer").scrollBy(0, $("answer").clientHeight * -0.8),
};

function itemOrPoints(key) {
  const { items } = view.question;
  if (items.length) return items[ITEM_KEYS.indexOf(key)] && toggle(items[ITEM_KEYS.indexOf(key)]);
  if (/\d/.test(key)) return givePoints(Number(key));
  if (".,".includes(key)) return givePoints(Math.floor(view.pile.points ?? 0) + 0.5);
}

function press(key) {
  if (!view?.question) return false;
  const isItem = key.length === 1 && `${ITEM_KEYS}.,`.includes(key);
  if (choosingItem) {
    choosingItem = false;
    show();
    if (view.question.items[ITEM_KEYS.indexOf(key)]) edit(view.question.items[ITEM_KEYS.indexOf(key)]);
  } else if (Object.hasOwn(AT_ONCE, key)) AT_ONCE[key]();
  else if (Object.hasOwn(COMMANDS, key)) enqueue(COMMANDS[key]);
  else if (isItem) enqueue(() => itemOrPoints(key));
  else return false;
  return true;
}

// The rubric

let edited = null;

function edit(item) {
  edited = item;
  $("editing").textContent = item ? "Edit an item" : "Add an item";
  $("item-text").value = item?.text ?? "";
  $("item-points").value = item ? short(item.points) : "";
  $("remove").hidden = !item;
  $("editor").showModal();
}

$("editor").addEventListener("submit", ({ submitter }) => {
  if (!submitter.value) return;
  const same = edited && numberIn($("item-points")) === short(edited.points);
  const points = submitter.value === "remove" ? null : same ? edited.points : numberIn($("item-points"));
  const action = { do: "item", was: edited && [edited.key, edited.text, edited.points], text: $("item-text").value, points };
  enqueue(() => ask(action));
  document.activeElement.blur();
});

// Comments

let offered = [];
let chosen = -1;

function offer() {
  const typed = $("comment").value.trim().toLowerCase();
  offered = view.question.comments.filter((text) => text.toLowerCase().includes(typed) && text !== view.pile.entry.comment);
  offered = offered.slice(0, 9);
  $("reuse").hidden = !offered.length || document.activeElement !== $("comment");
  $("reuse").replaceChildren(
    ...offered.map((text, index) => {
      const option = element("div", { textContent: text, role: "option", ariaSelected: index === chosen });
      option.onmousedown = (event) => (event.preventDefault(), (chosen = index), endComment());
      return option;
    }),
  );
}

function endComment() {
  if (offered[chosen]) [$("comment").value, commentIsNew] = [offered[chosen], true];
  $("comment").blur();
}

$("comment").onfocus = () => ((chosen = -1), offer());
$("comment").onblur = () => (($("reuse").hidden = true), sendComment());
$("comment").oninput = () => {
  [commentIsNew, chosen] = [true, -1];
  offer();
  clearTimeout(commentTimer);
  commentTimer = setTimeout(sendComment, 800);
};
$("comment").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (step && offered.length) (chosen = Math.max(-1, Math.min(chosen + step, offered.length - 1))), offer();
  else if (event.key === "Escape") $("comment").blur();
  else if (event.key === "Enter" && !event.shiftKey) endComment();
  else return;
  event.preventDefault();
};

// Showing

const short = (points) => Math.round(points * 100) / 100;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function say(id, text) {
  Object.assign($(id), { textContent: text, hidden: !text });
}

// The server has cleaned every piece of HTML that it sends.
function fill(id, html) {
  if ($(id).shown === html) return;
  $(id).innerHTML = $(id).shown = html;
  $(id).scrollTop = 0;
}

function fit() {
  for (const pane of document.querySelectorAll(".fits")) {
    const state = `${pane.clientWidth} ${pane.clientHeight} ${pane.scrollHeight} ${pane.textContent}`;
    if (pane.fitted === state) continue;
    let size = pane.id === "answer" ? 16 : 14;
    do pane.style.fontSize = `${size}px`;
    while (pane.scrollHeight > pane.clientHeight && (size -= 0.5) >= SMALLEST);
    pane.fitted = `${pane.clientWidth} ${pane.clientHeight} ${pane.scrollHeight} ${pane.textContent}`;
  }
  const more = $("answer").scrollHeight > $("answer").clientHeight;
  $("which").dataset.more = more ? " · goes on below: PgDn" : "";
}

function itemButton(item, index) {
  const button = element("button", { className: item.points > 0 ? "item" : "item wrong" });
  button.ariaPressed = ticked().includes(item);
  const sign = item.points > 0 ? "+" : item.points < 0 ? "−" : "";
  button.append(
    element("kbd", { textContent: ITEM_KEYS[index]?.toUpperCase() ?? "" }),
    element("b", { textContent: sign + short(Math.abs(item.points)) }),
    element("span", { innerHTML: item.html }),
  );
  button.onclick = () => (choosingItem ? ((choosingItem = false), edit(item)) : enqueue(() => toggle(item)));
  return button;
}

function show() {
  const { questions, question, pile, warnings } = view;
  const label = (q) => `${q.code ? "Code: " : ""}${q.title} (${q.left ? `${q.left} ${q.code ? "to review" : "left"}` : "done"})`;
  $("questions").replaceChildren(...questions.map((q) => new Option(label(q), q.id, false, q.id === question?.id)));
  $("warnings").replaceChildren(...warnings.map((text) => element("p", { className: "notice", textContent: text })));
  $("marks").hidden = !question;
  if (!question) return say("notice", ["There is nothing to mark.", ...warnings].join(" "));

  const { total, left } = questions.find(({ id }) => id === question.id);
  Object.assign($("bar"), { max: total, value: total - left });
  $("progress").textContent = `${total - left} of ${total} ${question.code ? "reviewed" : "marked"}`;
  fill("question", question.html);
  fill("answer", pile.html);
  const size = pile.seen.length;
  const member = pile.seen.findIndex(([student]) => student === pile.student) + 1;
  const group = question.code ? `student ${member} of ${size} (↑ ↓)` : `identical for ${size} students`;
  $("which").textContent = `${question.code ? "Group" : "Answer"} ${pile.place.join(" of ")}${size > 1 ? `, ${group}` : ""}`;
  $("name").textContent = names ? pile.name : "";

  const unmarked = question.code ? `${short(pile.auto)} / ${question.most}` : "Not marked";
  $("score").textContent = pile.points === null ? unmarked : `${short(pile.points)} / ${question.most}`;
  const adjusted = pile.entry.items && pile.entry.points ? `${short(pile.entry.points)} beside the items; ` : "";
  $("by").textContent = pile.points !== null ? `${adjusted}by ${pile.by}` : question.code ? "from the test" : "";
  $("items").replaceChildren(...question.items.map(itemButton));
  const earned = short(sum(earning()));
  const uneven = earned && earned !== question.most && !question.code;
  const plain = question.items.length ? "" : "With no rubric, a number key gives that many points, and . adds a half.";
  say("sum", uneven ? `The items add up to ${earned}, and the question carries ${question.most}.` : plain);
  if (document.activeElement !== $("points")) $("points").value = pile.points === null ? "" : short(pile.points);
  const unchanged = $("comment").value.trim() === pile.entry.comment;
  const unsaved = commentIsNew || commentsOnTheirWay;
  if (!unsaved && !(unchanged && document.activeElement === $("comment"))) $("comment").value = pile.entry.comment;
  fill("said", /[$*`]/.test(pile.entry.comment) || view.conflict ? pile.comment : "");

  const waiting = questions.some((q) => !q.code && q.left);
  const code = questions.some((q) => q.code && q.left) ? " Press ] to review code that lost points." : "";
  const end = waiting ? "No other answer is free to mark." : `Every written answer is marked.${code}`;
  const others = pile.others.length ? `${pile.others.join(" and ")} has this answer open too.` : "";
  say("notice", [view.end ? end : "", others, ...(view.end || opening ? warnings : [])].join(" ").trim());
  fit();
}

// Events

addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (target.closest("input, textarea, select, dialog[open]") || key === "Shift") return;
  if (target.closest("button") && (key === "Enter" || key === " ")) return;
  const isUndo = (ctrlKey || metaKey) && key === "z";
  if (!isUndo && (metaKey || ctrlKey !== altKey) && !"[]".includes(key)) return; // some keyboards need Alt for a bracket
  if (event.repeat && !key.startsWith("Page")) return event.preventDefault();
  if (press(isUndo ? "u" : key.length === 1 ? key.toLowerCase() : key)) event.preventDefault();
});
// A click leaves no button in focus, so that Enter still goes on.
addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (button?.dataset.key) press(button.dataset.key);
  if (detail && !button?.closest("dialog")) button?.blur();
});
$("points").onkeydown = ({ key }) => {
  if (key === "Escape") $("points").value = $("points").dataset.before;
  if (key === "Enter" || key === "Escape") $("points").blur();
};
$("points").onfocus = () => Object.assign($("points").dataset, { before: $("points").value, typed: "" });
$("points").oninput = () => ($("points").dataset.typed = "yes");
$("points").onblur = () => {
  const [points, { before, typed }] = [numberIn($("points")), $("points").dataset];
  if (typed && (pending || $("points").value !== before)) enqueue(() => givePoints(points));
};
$("questions").onchange = ({ target: { value } }) => ($("questions").blur(), enqueue(() => ask({ do: "question", id: value })));
$("marker").onchange = () => (localStorage.marker = $("marker").value);
$("marker").onkeydown = ({ key }) => key === "Enter" && $("marker").blur();
addEventListener("resize", fit);
addEventListener("beforeunload", (event) => (pending || commentIsNew) && event.preventDefault());
addEventListener("pagehide", () => request({ do: "leave" }, true).catch(() => {}));
$("answer").addEventListener("load", fit, true);
document.fonts.onloadingdone = fit;

if (!$("marker").dataset.given && localStorage.marker) $("marker").value = localStorage.marker;
history.replaceState(null, "", address);
enqueue(() => ask({ do: "show" }));
