"""The Hungarian method, which spares every installation SciPy."""

from math import inf


def best_pairs(gains: list[list[float]]) -> list[tuple[int, int]]:
    """(row, column) pairs with the greatest sum, using each row and column at most once."""
    if not gains or not gains[0]:
        return []
    rows, columns = len(gains), len(gains[0])
    if rows > columns:
        return [(r, c) for c, r in best_pairs([list(each) for each in zip(*gains, strict=True)])]
    row_price, column_price = [0.0] * rows, [0.0] * (columns + 1)
    owner = [-1] * (columns + 1)  # The extra column holds the row that is being placed.
    for new_row in range(rows):
        owner[columns], at = new_row, columns
        slack, came_from = [inf] * columns, [columns] * columns
        unseen, seen = list(range(columns)), []
        while (row := owner[at]) >= 0:
            seen.append(at)
            for column in unseen:
                cost = -gains[row][column] - row_price[row] - column_price[column]
                if cost < slack[column]:
                    slack[column], came_from[column] = cost, at
            at = min(unseen, key=slack.__getitem__)
            step = slack[at]
            for column in seen:
                row_price[owner[column]] += step
                column_price[column] -= step
            for column in unseen:
                slack[column] -= step
            unseen.remove(at)
        while at != columns:
            owner[at] = owner[came_from[at]]
            at = came_from[at]
    return [(row, column) for column, row in enumerate(owner[:columns]) if row >= 0]
