#include "base/peek.h"

#include "base/sys.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

void peeker_forget(struct peeker *peeker)
{
    for (unsigned i = 0; i < PEEKER_PAGES; i++)
        peeker->addresses[i] = 0;
    peeker->next = peeker->loads = 0;
}

/* This call reads its argument before it rejects the operation. */
bool peek_probe(uintptr_t address)
{
    return SYS(rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -EINVAL;
}

bool peek_can_probe(void)
{
    uint64_t word = 0;
    return peek_probe((uintptr_t)&word) && !peek_probe(sizeof word);
}

static bool copy_page(uintptr_t address, void *copy)
{
    struct iovec to = {copy, PAGE_BYTES}, from = {(void *)address, PAGE_BYTES};
    long result = SYS(process_vm_readv, SYS(gettid), &to, 1, &from, 1, 0);
    if (result != -ENOSYS && result != -EPERM)
        return result == PAGE_BYTES;
    /* Some containers forbid that call. */
    if (!peek_probe(address))
        return false;
    memcpy(copy, from.iov_base, PAGE_BYTES);
    return true;
}

/* The copy of the byte at `address`, good to the end of its page, or NULL. */
static const uint8_t *locate(struct peeker *peeker, uintptr_t address)
{
    if (span_holds(peeker->stack, address) || span_holds(peeker->tables, address))
        return (const uint8_t *)address;
    size_t offset = address % PAGE_BYTES;
    uintptr_t page = address - offset;
    if (!page)
        return NULL;
    for (unsigned i = 0; i < PEEKER_PAGES; i++)
        if (peeker->addresses[i] == page)
            return peeker->pages[i] + offset;
    unsigned i = peeker->next;
    peeker->loads++;
    peeker->addresses[i] = 0;
    if (!copy_page(page, peeker->pages[i]))
        return NULL;
    peeker->addresses[i] = page;
    peeker->next = (i + 1) % PEEKER_PAGES;
    return peeker->pages[i] + offset;
}

bool peek(struct peeker *peeker, uintptr_t address, void *out, size_t size)
{
    const uint8_t *from = NULL;
    for (size_t i = 0; i < size; i++, from++) {
        if (i == 0 || (address + i) % PAGE_BYTES == 0)
            from = locate(peeker, address + i);
        if (!from)
            return false;
        ((uint8_t *)out)[i] = *from;
    }
    return true;
}

bool peek_word(struct peeker *peeker, uintptr_t address, uintptr_t *word)
{
    const uint8_t *from = address % sizeof *word ? NULL : locate(peeker, address);
    if (from)
        *word = *(const uintptr_t *)from;
    return from;
}

bool peek_text(struct peeker *peeker, uintptr_t address, char *text, size_t size)
{
    for (size_t i = 0; i < size && peek(peeker, address + i, text + i, 1); i++)
        if (!text[i])
            return true;
    return false;
}
