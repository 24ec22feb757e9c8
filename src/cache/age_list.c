#include "cache/age_list.h"

void age_list_renew(const struct replacement_set *set, uint32_t way, uint32_t)
{
    struct age_list *list = set->state;
    struct age_link *links = list->links;
    uint16_t newest = list->newest, oldest = links[newest].newer;
    list->newest = (uint16_t)way;
    if (way == list->count) {
        list->count++;
    } else if (way == newest || way == oldest) {
        return; /* turning the circle was enough */
    } else {
        links[links[way].newer].older = links[way].older;
        links[links[way].older].newer = links[way].newer;
    }
    links[way] = (struct age_link){.older = newest, .newer = oldest};
    links[newest].newer = links[oldest].older = (uint16_t)way;
}

int age_list_oldest(const struct replacement_set *set, uint32_t)
{
    const struct age_list *list = set->state;
    uint16_t way = list->newest;
    do {
        way = list->links[way].newer;
        __builtin_prefetch(&set->lines[list->links[way].newer]);
        if (!set->lines[way].pending)
            return way;
    } while (way != list->newest);
    return VICTIM_NONE;
}
