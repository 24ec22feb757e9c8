#include "sm/cluster.h"

#include "sm/hopper.h"

void sm_cluster_init(struct sm_cluster *cluster, struct sm_commons *commons, uint32_t index,
                     struct arena *arena)
{
    const struct config *config = commons->spec.config;
    uint32_t first = index * (uint32_t)config->sm_per_cluster;
    *cluster = (struct sm_cluster){
        .next_event = NEVER,
        .sm_count = (uint32_t)min_of(config->sm_per_cluster, config->sm_count - first),
    };
    network_attach(commons->network, index, &cluster->inbox);
    cluster->sms = arena_take(arena, cluster->sm_count, sizeof(struct sm));
    for (uint32_t i = 0; i < cluster->sm_count; i++)
        sm_init(&cluster->sms[i], commons, first + i, &cluster->port, arena);
}

void sm_cluster_free(struct sm_cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->sm_count; i++)
        sm_free(&cluster->sms[i]);
    inbox_free(&cluster->inbox);
}

bool sm_cluster_archive(struct sm_cluster *cluster, struct archive *archive, struct error *error)
{
    ARCHIVE(archive, cluster->next_event);
    ARCHIVE(archive, cluster->port);
    inbox_archive(&cluster->inbox, archive);
    for (uint32_t i = 0; i < cluster->sm_count; i++)
        if (!sm_archive(&cluster->sms[i], archive, error))
            return false;
    return true;
}

void sm_cluster_start_block(struct sm_cluster *cluster, uint32_t sm,
                            const struct block_start *start, const struct block_cluster *peers)
{
    sm_start_block(&cluster->sms[sm - cluster->sms->index], start, peers);
    cluster->next_event = min_of(cluster->next_event, start->time);
}

static void receive(struct sm_cluster *cluster)
{
    const struct sm_commons *commons = cluster->sms->commons;
    struct network *network = commons->network;
    size_t count = inbox_collect(&cluster->inbox, network->window_end, &network->sorter);
    for (size_t i = 0; i < count; i++) {
        const struct packet *packet = inbox_collected(&network->sorter, i);
        struct sm *sm = &cluster->sms[packet->sm - cluster->sms->index];
        if (UNLIKELY(packet->token & HOPPER_TOKEN))
            hopper_receive(sm, packet);
        else
            sm_receive(sm, packet,
                       edge_after(commons->spec.from_noc, port_receive(&cluster->port, packet)));
    }
}

/* The SMs meet at the port, so the one that is furthest behind runs until it has passed the next.
 */
void sm_cluster_run(struct sm_cluster *cluster, uint64_t end)
{
    receive(cluster);
    for (uint32_t i = 0; i < cluster->sm_count; i++)
        sm_foresee(&cluster->sms[i], end);
    for (;;) {
        struct sm *first = cluster->sms;
        uint64_t limit = end;
        for (struct sm *sm = first + 1; sm < cluster->sms + cluster->sm_count; sm++) {
            if (sm->state.next_event < first->state.next_event) {
                limit = min_of(limit, first->state.next_event);
                first = sm;
            } else if (sm->state.next_event < limit) {
                limit = sm->state.next_event + 1;
            }
        }
        cluster->next_event = first->state.next_event;
        if (cluster->next_event >= end)
            return;
        sm_run(first, limit);
    }
}
