#include "base/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8, MOST_RATIO = 1032 };

struct bytes gzip(const void *data, size_t size, int level)
{
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY))
        allocated(NULL);
    stream.avail_out = (uInt)deflateBound(&stream, size);
    uint8_t *zipped = stream.next_out = allocated(malloc(stream.avail_out + 1));
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    zipped[stream.total_out] = '\0';
    return (struct bytes){zipped, stream.total_out};
}

bool gunzip(const char *path, const struct bytes *zipped, size_t limit, struct bytes *bytes,
            struct error *error)
{
    uint32_t size = 0; /* which gzip puts last */
    if (zipped->size > sizeof size)
        memcpy(&size, zipped->data + zipped->size - sizeof size, sizeof size);
    bool is_possible = size / MOST_RATIO <= zipped->size;
    if (is_possible && size > limit)
        return fail(error, "%s: truncated, or over the limit of %zu bytes unpacked", path, limit);
    uint8_t *data = allocated(malloc(is_possible ? (size_t)size + 1 : 1));
    z_stream stream = {.next_in = zipped->data,
                       .avail_in = (uInt)zipped->size,
                       .next_out = data,
                       .avail_out = is_possible ? size : 0};
    bool whole = inflateInit2(&stream, GZIP_WINDOW) == Z_OK &&
                 inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
    inflateEnd(&stream);
    if (!whole) {
        free(data);
        return fail(error, "%s: truncated or damaged: it does not unpack", path);
    }
    data[size] = '\0';
    *bytes = (struct bytes){data, size};
    return true;
}
