#include "report/page/pack.h"

#include "base/memory.h"

#include <zlib.h>

#define PLACEHOLDER "@DATA@"

/* On columns of numbers, zlib's default level is much slower and saves little. */
enum { LEVEL = 4 };

struct packer {
    FILE *out;
    const char *rest; /* of the page, after its data */
    z_stream zlib;
    unsigned char buffer[3 << 14]; /* base64 pads all but a multiple of three bytes */
};

static void empty_buffer(struct packer *packer)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t size = sizeof packer->buffer - packer->zlib.avail_out;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++)
            bits = bits << 8 | (i < size ? packer->buffer[i] : 0);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', packer->out);
    }
    packer->zlib.next_out = packer->buffer;
    packer->zlib.avail_out = sizeof packer->buffer;
}

static ssize_t pack_write(void *cookie, const char *json, size_t size)
{
    struct packer *packer = cookie;
    packer->zlib.next_in = (unsigned char *)json;
    packer->zlib.avail_in = (uInt)size;
    while (deflate(&packer->zlib, Z_NO_FLUSH) == Z_OK && packer->zlib.avail_out == 0)
        empty_buffer(packer);
    return (ssize_t)size;
}

static int pack_close(void *cookie)
{
    AUTO_FREE struct packer *packer = cookie;
    while (deflate(&packer->zlib, Z_FINISH) == Z_OK)
        empty_buffer(packer);
    empty_buffer(packer);
    deflateEnd(&packer->zlib);
    fputs(packer->rest, packer->out);
    return 0;
}

FILE *pack_open(const unsigned char *page, FILE *out)
{
    const char *place = strstr((const char *)page, PLACEHOLDER);
    fwrite(page, 1, (size_t)(place - (const char *)page), out);
    struct packer *packer = allocate(1, sizeof *packer);
    packer->out = out;
    packer->rest = place + strlen(PLACEHOLDER);
    packer->zlib.next_out = packer->buffer;
    packer->zlib.avail_out = sizeof packer->buffer;
    allocated(deflateInit(&packer->zlib, LEVEL) == Z_OK ? packer : NULL);
    return allocated(fopencookie(
        packer, "w", (cookie_io_functions_t){.write = pack_write, .close = pack_close}));
}
