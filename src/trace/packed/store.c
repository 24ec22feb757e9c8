#include "trace/packed/store.h"

#include "base/numbers.h"
#include "trace/file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MEMORY_BYTES = 1 << 20, /* for all volumes together */
    STRIPE_BYTES = 4 << 20, /* the volumes take turns in one sparse file */
};

/* Little-endian. `content_bytes` is 0 where the content is stored as it is. */
struct frame_header {
    uint32_t stored_bytes, content_bytes;
    uint64_t checksum;
};

/* The first `spilled` bytes are in the file, and the rest in memory. */
struct volume {
    uint64_t spilled;
    struct buffer tail;
};

struct store {
    char *name; /* the file's, or the scratch folder's */
    int file;
    int failure; /* the errno that made the scratch file unusable */
    bool lost_data;
    bool has_shared_file, all_have_shared_file; /* the one that rank 0 made */
    int zstd_level;
    uint32_t volume_count, own;
    struct volume *volumes;
    struct buffer frame, content;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
};

static struct store *new_store(const char *name, uint32_t volume_count)
{
    struct store *store = allocate(1, sizeof *store);
    store->name = format_text("%s", name);
    store->file = -1;
    store->volume_count = volume_count;
    store->volumes = allocate(volume_count, sizeof *store->volumes);
    return store;
}

/* Returns the file's path with its zero byte. The caller removes the name as soon as the file is
 * open wherever it is needed, so that no kill can leave data behind. */
static struct buffer create_scratch(struct store *store)
{
    static const char name[] = "/.warploom-scratch-XXXXXX";
    struct buffer path = {};
    buffer_append(&path, store->name, strlen(store->name));
    buffer_append(&path, name, sizeof name);
    if ((store->file = mkostemp((char *)path.data, O_CLOEXEC)) < 0)
        store->failure = errno;
    return path;
}

static void open_own_scratch(struct store *store)
{
    struct buffer path = create_scratch(store);
    if (store->file >= 0)
        unlink((char *)path.data);
    buffer_free(&path);
}

static void open_shared_scratch(struct store *store, struct comm *comm)
{
    struct buffer path = store->own == 0 ? create_scratch(store) : (struct buffer){};
    comm_broadcast(comm, 0, &path);
    if (store->own != 0)
        store->file = open((char *)path.data, O_RDWR | O_CLOEXEC);
    store->has_shared_file = store->file >= 0;
    struct error verdict = {.status = STATUS_BAD_INPUT};
    store->all_have_shared_file = comm_agree(comm, store->has_shared_file, 0, &verdict);
    if (store->own == 0 && store->has_shared_file)
        unlink((char *)path.data);
    buffer_free(&path);
}

struct store *store_create(const char *folder, int zstd_level, struct comm *comm)
{
    struct store *store = new_store(folder, comm ? comm_size(comm) : 1);
    store->zstd_level = zstd_level;
    if (store->volume_count > 1) {
        store->own = comm_rank(comm);
        open_shared_scratch(store, comm);
    }
    return store;
}

struct store *store_from_file(int file, uint64_t size, const char *path)
{
    struct store *store = new_store(path, 1);
    store->file = file;
    store->volumes->spilled = size;
    return store;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    if (store->file >= 0)
        close(store->file);
    for (uint32_t volume = 0; volume < store->volume_count; volume++)
        buffer_free(&store->volumes[volume].tail);
    buffer_free(&store->frame);
    buffer_free(&store->content);
    ZSTD_freeCCtx(store->compressor);
    ZSTD_freeDCtx(store->decompressor);
    free(store->volumes);
    free(store->name);
    free(store);
}

static bool transfer(const struct store *store, uint32_t volume, uint64_t offset, uint8_t *data,
                     size_t size, bool writes)
{
    while (size) {
        uint64_t stripe = offset / STRIPE_BYTES * store->volume_count + volume;
        uint64_t place = stripe * STRIPE_BYTES + offset % STRIPE_BYTES;
        size_t count = min_of(size, STRIPE_BYTES - offset % STRIPE_BYTES);
        if (!(writes ? file_write(store->file, place, data, count)
                     : file_read(store->file, place, data, count)))
            return false;
        offset += count;
        data += count;
        size -= count;
    }
    return true;
}

static void write_scratch(struct store *store, uint32_t volume, uint64_t offset,
                          const struct buffer *bytes)
{
    if (store->file < 0 && !store->failure)
        open_own_scratch(store);
    if (!store->failure && !transfer(store, volume, offset, bytes->data, bytes->size, true))
        store->failure = errno;
    store->lost_data = store->failure != 0;
}

static void spill(struct store *store)
{
    struct volume *volume = &store->volumes[store->own];
    write_scratch(store, store->own, volume->spilled, &volume->tail);
    volume->spilled += volume->tail.size;
    volume->tail.size = 0;
}

static uint64_t checksum(const void *stored, uint32_t stored_bytes, uint32_t content_bytes)
{
    return XXH3_64bits(stored, stored_bytes) ^
           scramble((uint64_t)content_bytes << 32 | stored_bytes);
}

void frame_append(struct buffer *out, const struct buffer *content, ZSTD_CCtx *compressor,
                  int zstd_level)
{
    uint8_t *frame = buffer_extend(out, sizeof(struct frame_header) + content->size);
    uint8_t *stored = frame + sizeof(struct frame_header);
    /* Compressing fails unless the result fits where the content would go. */
    size_t size = content->size;
    if (compressor)
        size = ZSTD_compressCCtx(compressor, stored, size, content->data, size, zstd_level);
    else if (zstd_level)
        size = ZSTD_compress(stored, size, content->data, size, zstd_level);
    bool is_compressed = !ZSTD_isError(size) && size < content->size;
    if (!is_compressed && content->size)
        memcpy(stored, content->data, content->size);
    uint32_t stored_bytes = (uint32_t)(is_compressed ? size : content->size);
    uint32_t content_bytes = is_compressed ? (uint32_t)content->size : 0;
    struct frame_header header = {htole32(stored_bytes), htole32(content_bytes),
                                  htole64(checksum(stored, stored_bytes, content_bytes))};
    memcpy(frame, &header, sizeof header);
    out->size -= content->size - stored_bytes;
}

void store_write(struct store *store, const struct buffer *content)
{
    if (store->zstd_level && !store->compressor)
        store->compressor = ZSTD_createCCtx();
    struct buffer *tail = &store->volumes[store->own].tail;
    frame_append(tail, content, store->compressor, store->zstd_level);
    if (tail->size > MEMORY_BYTES / store->volume_count)
        spill(store);
}

uint64_t store_size(const struct store *store)
{
    return store->volumes[store->own].spilled + store->volumes[store->own].tail.size;
}

bool store_is_sound(const struct store *store, struct error *error)
{
    return !store->lost_data || bad_input(error, "cannot keep the converted trace in %s: %s",
                                          store->name, strerror(store->failure));
}

static void lose_data(struct store *store)
{
    store->failure = errno ? errno : EIO;
    store->lost_data = true;
}

/* A rank with a scratch file of its own gets a copy of what each other rank spilled. Rank 0 takes
 * it too, for those that share its file. */
static void copy_spilled(struct store *store, uint32_t volume, struct comm *comm)
{
    struct buffer *piece = &store->frame;
    for (uint64_t offset = 0;; offset += piece->size) {
        piece->size = 0;
        if (volume == store->own && !store->lost_data) {
            size_t size = min_of(store->volumes[volume].spilled - offset, MEMORY_BYTES);
            if (size && !transfer(store, volume, offset, buffer_extend(piece, size), size, false))
                lose_data(store);
        }
        comm_broadcast(comm, volume, piece);
        if (!piece->size)
            return;
        if (volume != store->own && (store->own == 0 || !store->has_shared_file))
            write_scratch(store, volume, offset, piece);
    }
}

/* Closing any descriptor makes NFS write back. */
static void flush_to_server(struct store *store)
{
    if (store->has_shared_file && !store->lost_data &&
        close(fcntl(store->file, F_DUPFD_CLOEXEC, 0)) != 0)
        lose_data(store);
}

bool store_share(struct store *store, struct comm *comm, struct error *error)
{
    if (store->volume_count > 1 && !store->all_have_shared_file)
        for (uint32_t volume = 0; volume < store->volume_count; volume++)
            copy_spilled(store, volume, comm);
    flush_to_server(store);
    if (!comm_agree(comm, store_is_sound(store, error), 0, error))
        return false;
    if (store->volume_count == 1)
        return true;
    struct volume *own = &store->volumes[store->own];
    struct buffer all = {};
    size_t *sizes = allocate(store->volume_count, sizeof *sizes);
    buffer_append(&own->tail, &own->spilled, sizeof own->spilled);
    comm_gather_all(comm, &own->tail, &all, sizes);
    own->tail.size = 0;
    const uint8_t *next = all.data;
    for (uint32_t rank = 0; rank < store->volume_count; next += sizes[rank++]) {
        size_t tail_bytes = sizes[rank] - sizeof(uint64_t);
        buffer_append(&store->volumes[rank].tail, next, tail_bytes);
        memcpy(&store->volumes[rank].spilled, next + tail_bytes, sizeof(uint64_t));
    }
    /* A network file system must forget the size that it saw before other hosts wrote. */
    struct statx status;
    if (store->file >= 0)
        statx(store->file, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE, &status);
    free(sizes);
    buffer_free(&all);
    return true;
}

bool store_damaged(const struct store *store, uint64_t offset, struct error *error)
{
    return bad_input(error, "%s: byte %" PRIu64 ": the packed trace is damaged or cut short",
                     store->name, offset);
}

/* Appends to the frame. No frame is partly in the file and partly in memory. */
static bool fetch(struct store *store, uint32_t number, uint64_t offset, size_t size,
                  struct error *error)
{
    const struct volume *volume = &store->volumes[number];
    uint64_t end = volume->spilled + (offset < volume->spilled ? 0 : volume->tail.size);
    if (offset > end || size > end - offset)
        return store_damaged(store, offset, error);
    if (offset < volume->spilled)
        return transfer(store, number, offset, buffer_extend(&store->frame, size), size, false) ||
               file_read_error(error, store->name, offset);
    if (size)
        buffer_append(&store->frame, volume->tail.data + (offset - volume->spilled), size);
    return true;
}

static struct frame_header header_of(const struct buffer *frame)
{
    struct frame_header header;
    memcpy(&header, frame->data, sizeof header);
    return (struct frame_header){le32toh(header.stored_bytes), le32toh(header.content_bytes),
                                 le64toh(header.checksum)};
}

const struct buffer *store_read_frame(struct store *store, uint32_t volume, uint64_t *offset,
                                      struct error *error)
{
    store->frame.size = 0;
    if (!fetch(store, volume, *offset, sizeof(struct frame_header), error))
        return nullptr;
    struct frame_header header = header_of(&store->frame);
    if (!fetch(store, volume, *offset + sizeof(struct frame_header), header.stored_bytes, error))
        return nullptr;
    if (header.checksum != checksum(store->frame.data + sizeof(struct frame_header),
                                    header.stored_bytes, header.content_bytes)) {
        store_damaged(store, *offset, error);
        return nullptr;
    }
    *offset += store->frame.size;
    return &store->frame;
}

const struct buffer *store_read(struct store *store, uint32_t volume, uint64_t *offset,
                                struct error *error)
{
    uint64_t start = *offset;
    if (!store_read_frame(store, volume, offset, error))
        return nullptr;
    struct frame_header header = header_of(&store->frame);
    const uint8_t *stored = store->frame.data + sizeof(struct frame_header);
    store->content.size = 0;
    if (!header.content_bytes) {
        buffer_append(&store->content, stored, header.stored_bytes);
        return &store->content;
    }
    if (!store->decompressor && !(store->decompressor = ZSTD_createDCtx()))
        panic("out of memory");
    void *content = buffer_extend(&store->content, header.content_bytes);
    if (ZSTD_decompressDCtx(store->decompressor, content, header.content_bytes, stored,
                            header.stored_bytes) == header.content_bytes)
        return &store->content;
    store_damaged(store, start, error);
    return nullptr;
}
