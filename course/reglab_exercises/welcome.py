"""00-welcome."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray as Array

from reglab_grader import Case, Exercise
from reglab_solutions.welcome import bills, row_shares


def _tables(rng: np.random.Generator) -> Iterator[Case]:
    for shape in ((7, 4), (5, 5), (1, 3)):
        yield Case("random orders", table=rng.integers(1, 30, shape).astype(float))


def _orders(rng: np.random.Generator) -> Iterator[Case]:
    for case in _tables(rng):
        orders = case.arguments["table"]
        n, d = orders.shape
        yield Case(case.label, orders=orders, prices=rng.uniform(1, 9, d), delivery=rng.uniform(1, 6, (n, 1)))


BILLS = Exercise(
    bills,
    visible=[
        Case(orders=[[2, 6], [1, 0], [4, 12]], prices=[3, 0.5], delivery=[[2], [5], [0]]),
        Case(orders=[[1, 0, 2], [3, 1, 1]], prices=[4, 10, 1], delivery=[[1], [3]]),
        Case(orders=[[2, 1]], prices=[3, 4], delivery=[[5]]),
        Case(orders=[[3, 1, 2], [2, 5, 4]], prices=[2.4, 7.1, 0.3], delivery=[[4.2], [1.7]]),
    ],
    hidden=_orders,
)


@BILLS.mistake(
    "column_meets_flat",
    "That is the trap: a flat vector plus a column makes a square table, with every order paired with every "
    "delivery charge. Print the two shapes that you add, and make them the same.",
)
def _(orders: Array, prices: Array, delivery: Array) -> Any:
    return orders @ prices + delivery


@BILLS.mistake(
    "no_delivery",
    "The goods are right, but the van went out for nothing. Each customer also pays their own entry of `delivery`.",
)
def _(orders: Array, prices: Array, delivery: Array) -> Any:
    return orders @ prices


@BILLS.mistake(
    "not_summed",
    "The result has a number for each product, where each customer needs one total. `*` multiplies entry by entry and "
    "stops there. Which sign also adds up along each row?",
)
def _(orders: Array, prices: Array, delivery: Array) -> Any:
    return orders * prices + delivery


@BILLS.mistake(
    "summed_everything",
    "A sum with no `axis` adds up the whole table, so each customer is paying for everybody's goods.",
)
def _(orders: Array, prices: Array, delivery: Array) -> Any:
    return np.sum(orders * prices) + delivery.ravel()


@BILLS.mistake(
    "delivery_per_product",
    "Delivery is charged once for every product. Total the goods first, and add the delivery afterwards.",
)
def _(orders: Array, prices: Array, delivery: Array) -> Any:
    return np.sum(orders * prices + delivery, axis=1)


@BILLS.mistake(
    "all_deliveries",
    "Each customer is paying for everybody's delivery. To make the column flat, change its shape; do not add it up.",
)
def _(orders: Array, prices: Array, delivery: Array) -> Any:
    return orders @ prices + delivery.sum()


@BILLS.alternative
def _(orders: Array, prices: Array, delivery: Array) -> Any:
    return [sum(orders[i] * prices) + delivery[i][0] for i in range(len(orders))]


@BILLS.alternative
def _(orders: Array, prices: Array, delivery: Array) -> Any:
    return orders.dot(prices.reshape(-1, 1)) + delivery


ROW_SHARES = Exercise(
    row_shares,
    visible=[
        Case(table=[[1, 3], [8, 2]]),
        Case(table=[[2, 6], [1, 0], [4, 12]]),
        Case(table=[[1, 2, 5]]),
        Case(table=[[7, 0.5, 2.5], [0.2, 0.1, 0.5]]),
    ],
    hidden=_tables,
)


@ROW_SHARES.mistake(
    "flat_totals",
    "The totals are right, but they are flat, so NumPy lays them across the columns. "
    "To give each row its own total, they must stand as a column of shape (n, 1).",
)
def _(table: Array) -> Any:
    return table / table.sum(axis=1)


@ROW_SHARES.mistake(
    "column_totals",
    "Your columns add up to 1, and it should be the rows. The axis that you name is the one that disappears.",
)
def _(table: Array) -> Any:
    return table / table.sum(axis=0)


@ROW_SHARES.mistake(
    "grand_total",
    "Your whole table adds up to 1. With no `axis`, a sum gives one grand total, and each row needs its own.",
)
def _(table: Array) -> Any:
    return table / table.sum()


@ROW_SHARES.mistake(
    "in_place",
    "The numbers are right, but they were written over the caller's table, and the orders are lost. `/=` does that, "
    "and so does assigning into a second name or a slice of it. Make a new array.",
)
def _(table: Array) -> Any:
    table /= table.sum(axis=1, keepdims=True)
    return table


@ROW_SHARES.alternative
def _(table: Array) -> Any:
    return [[entry / sum(row) for entry in row] for row in table]


@ROW_SHARES.alternative
def _(table: Array) -> Any:
    frame = pd.DataFrame(table)
    return frame.div(frame.sum(axis="columns"), axis="index")
