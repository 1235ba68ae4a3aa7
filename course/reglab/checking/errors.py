"""The errors of Python, NumPy and pandas that learners meet, in plain words."""

import re

_SHAPE = r"(\([\d, ]*\))"
# The first that fits is used. `{0}` and so on are the pattern's groups, and `{target}` is the answer's name.
_MEANINGS = [
    ("TypeError", r"bitwise_xor|for \^", "In Python `^` is not a power: it works on the bits of whole numbers."),
    (
        "TypeError",
        r"Cannot interpret '.*' as a data type",
        "A shape is one argument, in brackets of its own. NumPy took the second number for the type of the entries.",
    ),
    (
        "TypeError",
        r"object is not callable",
        "Something that is not a function is being called. Look for a variable that has taken a function's name, "
        "as in `{target} = {target}(…)` or `sum = 0`, for round brackets in place of square ones, "
        "or for a missing `*`, as in `2(a + b)`.",
    ),
    (
        "TypeError",
        r"'(builtin_function_or_method|method|function|numpy\.ufunc|_ArrayFunctionDispatcher)'|of type function",
        "A function is used as if it were its result. Call it, with round brackets.",
    ),
    (
        "TypeError AttributeError",
        r"NoneType",
        "A value here is None. It comes from a function that returns nothing: one with no `return`, "
        "or one that works in place, as `append`, `sort` and `shuffle` do.",
    ),
    (
        "TypeError ValueError",
        r"(0-dimensional|length-1|size-1) arrays can be converted|array of size 1 to a Python",
        "A whole array is given where one number is wanted. `float` and the `math` functions take one number; "
        "NumPy's functions take arrays.",
    ),
    (
        "ValueError",
        r"truth value of an? (array|Series|DataFrame)",
        "A whole array is asked for one yes or no. `if`, `and`, `or`, `not` and Python's own `max` and `min` "
        "work on one value at a time.",
    ),
    (
        "TypeError",
        r"'(numpy\.)?float\d*' object cannot be interpreted as an integer|indices must be integers",
        "A count or an index must be a whole number. `/` always gives a float, even where it divides exactly.",
    ),
    (
        "IndexError",
        r"only integers, slices|used as indices must be of integer",
        "An index must be a whole number or an array of them. A float, a value from the data or a name will not do.",
    ),
    (
        "TypeError",
        r"only integer scalar arrays",
        "An array stands where one whole number is wanted, such as an axis or a place in a list. "
        "Arrays that are to be joined go in together, as one list.",
    ),
    (
        "TypeError",
        r"can't multiply sequence|can only concatenate (list|tuple)|operand type.*'(list|tuple)'",
        "Arithmetic is being done on a list or a tuple. Only NumPy's arrays work entry by entry.",
    ),
    (
        "TypeError IndexError",
        r"'(numpy\.)?(float|int|bool)\d*' object is not (iterable|subscriptable)|invalid index to scalar"
        r"|'(numpy\.)?(float|int)\d*' has no len|non-iterable|0-d(imensional)? array|unsized object",
        "One number is used as if it were several. Print it, to see where it came from.",
    ),
    (
        "TypeError",
        r"Cannot cast ufunc|Cannot cast array data",
        "An array of whole numbers cannot take decimals in place. Its type was fixed when it was made.",
    ),
    (
        "TypeError",
        r"^{target}(\.\w+)?\(\) (takes|missing|got)",
        "Keep the arguments of the function as they were given, and pass all of them wherever it is called.",
    ),
    (
        "TypeError",
        r"positional argument|keyword argument|takes (exactly|at most|at least|no|from)|multiple values for",
        "A function is called with other arguments than it takes. `help(…)` on it lists them.",
    ),
    (
        "ValueError",
        r"values to unpack",
        "The number of names to the left of `=` or `in` is not the number of values to its right.",
    ),
    (
        "ValueError",
        rf"broadcast together with shapes {_SHAPE} {_SHAPE}",
        "Two shapes do not fit: {0} and {1}. Entry by entry, the last axes must be equal, or one of them 1.",
    ),
    (
        "ValueError",
        r"matmul.*enough dimensions",
        "`@` is given a single number. It multiplies vectors and matrices only.",
    ),
    (
        "ValueError",
        r"matmul|not aligned",
        "Two shapes do not fit. In a matrix product, the last axis on the left must equal the first on the right.",
    ),
    (
        "ValueError",
        r"concatenation axis|same number of dimensions|same shape|zero-dimensional arrays cannot",
        "The arrays that are joined do not line up. They need as many axes as each other, "
        "and equal lengths on all but the one that grows.",
    ),
    (
        "ValueError",
        r"setting an array element with a sequence|broadcast input array",
        "What is stored does not have the shape of the place that it goes to, or the rows differ in length.",
    ),
    (
        "ValueError IndexError",
        r"axis -?\d+ is out of bounds|too many indices|tuple index out of range",
        "This asks for an axis or an item that the value does not have. A flat vector has axis 0 alone.",
    ),
    (
        "ValueError",
        r"[Ss]ingular matrix",
        "This matrix has no inverse: some of its rows or columns can be made from the others.",
    ),
    ("ValueError", r"must be square", "Only a square matrix can be inverted or solved with."),
    (
        "ValueError",
        r"could not convert string",
        "Text is given where numbers are wanted. Has each column of text been encoded?",
    ),
    (
        "ValueError",
        r"Expected a? ?2-?(D|dimensional)",
        "scikit-learn wants a table here, with a row for each example, and was given a flat vector.",
    ),
    ("ValueError AttributeError", r"is not fitted yet", "A model is used before it has been fitted."),
    (
        "ValueError",
        r"math domain error|expected a (positive|nonnegative)",
        "A root or logarithm is given too low a number.",
    ),
    (
        "ValueError TypeError",
        r"zero-size array|non-empty|empty sequence|argument is empty|at least one array",
        "What this works on is empty.",
    ),
    (
        "ValueError",
        r"shape|dimension|broadcast|size|same length|inconsistent numbers",
        "Two shapes do not fit. Print each array's `.shape`.",
    ),
    (
        "AttributeError",
        r"^module '(\w+)[\w.]*' has no attribute '(\w+)'",
        "`{0}` has nothing called `{1}` there. Check the spelling.",
    ),
    (
        "AttributeError",
        r"'(?:numpy\.)?(\w+)' object has no attribute '(\w+)'",
        "A value of the type `{0}` has no `{1}`. Is it the kind of value that you meant, and was `{1}` ever set?",
    ),
    ("UnboundLocalError", "", "A variable is read before the function has given it a value, on this path through it."),
    ("NameError", "", "Check the spelling, and that the name is an argument or is defined in an earlier cell."),
    ("IndexError", r"assignment index", "A list does not grow by assigning past its end."),
    ("IndexError", "", "An index runs past the end of an axis. Counting starts at 0, and rows come before columns."),
    ("KeyError", "", "That key or label is not there. On a pandas object, `[…]` looks up labels and not positions."),
    ("ZeroDivisionError", "", "Something is divided by zero."),
    ("OverflowError", r"range|too large", "A number grew too large for a float."),
    (
        "TypeError",
        r"^$|operand type|not supported between|must be .*, not|ufunc",
        "A value here is not of a kind that this operation takes. Print the `type` of each.",
    ),
    ("MemoryError", "", "It asked for far more memory than this exercise needs."),
    ("RecursionError", "", "The function calls itself without end."),
    ("EOFError", "", "Take values from the function's arguments."),
    ("PermissionError", "", "The grader does not allow other files, the network, or multiprocessing's shared memory."),
    ("ModuleNotFoundError", "", "That package is not installed here. Use those that the notebook imports."),
]


def in_plain_words(error: str, message: str, target: str = "answer") -> str | None:
    """What an error means. With no message, as on a hidden case, only its type speaks."""
    for kinds, pattern, words in _MEANINGS:
        if error in kinds.split() and (found := re.search(pattern.replace("{target}", re.escape(target)), message)):
            return words.format(*found.groups(), target=target)
    return None


def same_complaint(error: str, ours: str, theirs: str) -> bool:
    """Whether two messages say the same. A library's wording varies between versions, but not its numbers."""
    first, second = (
        (
            next((p for k, p, _ in _MEANINGS if error in k.split() and p and re.search(p, text)), text),
            re.findall(r"(?<![\w-])\d+(?![\w-])|'[^']*'", text),
        )
        for text in (ours, theirs)
    )
    return ours == theirs or first == second and not first[1]
