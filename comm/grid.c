#include "comm/grid.h"

#include <math.h>

struct grid grid_of(unsigned ranks, unsigned direct_limit)
{
    unsigned columns = ranks <= direct_limit ? ranks : (unsigned)ceil(sqrt(ranks));
    return (struct grid){.ranks = ranks, .columns = columns};
}

unsigned grid_relay(struct grid grid, unsigned from, unsigned column)
{
    unsigned own_column = from % grid.columns;
    unsigned relay = from - own_column + column;
    if (relay < grid.ranks)
        return relay;
    /* The last row is short. Each of its ranks borrows another row, to spread the extra load. */
    unsigned full_rows = grid.ranks / grid.columns;
    return own_column % full_rows * grid.columns + column;
}
