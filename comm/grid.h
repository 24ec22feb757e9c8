/* The route of the exchange. Ranks fill a grid row by row; bytes go along the sender's row, then
 * along the receiver's column, so a rank has about 2 sqrt(ranks) peers. Few ranks form one row. */
#pragma once

enum { GRID_DIRECT_LIMIT = 32 };

struct grid {
    unsigned ranks, columns;
};

/* One row up to `direct_limit` ranks, and near square beyond. */
struct grid grid_of(unsigned ranks, unsigned direct_limit);

/* The rank of `column` that takes what `from` sends to that column. */
unsigned grid_relay(struct grid grid, unsigned from, unsigned column);
