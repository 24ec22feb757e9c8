#include "gpu/agenda.h"

static bool precedes(const struct decision *a, const struct decision *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (a->kind != b->kind)
        return a->kind < b->kind;
    return a->subject != b->subject ? a->subject < b->subject : a->warps < b->warps;
}

void agenda_add(struct agenda *agenda, struct decision decision)
{
    size_t at = BUFFER_COUNT(&agenda->decisions, struct decision);
    buffer_extend(&agenda->decisions, sizeof decision);
    struct decision *heap = BUFFER_ITEMS(&agenda->decisions, struct decision);
    for (; at && precedes(&decision, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = decision;
}

struct decision agenda_take(struct agenda *agenda)
{
    agenda->decisions.size -= sizeof(struct decision);
    struct decision *heap = BUFFER_ITEMS(&agenda->decisions, struct decision);
    size_t count = BUFFER_COUNT(&agenda->decisions, struct decision), at = 0;
    struct decision first = heap[0], moved = heap[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return first;
}
