/* A page with its data inside it: JSON, deflated, in base64. unpack.js reads it. */
#ifndef SFPROF_REPORT_PAGE_PACK_H
#define SFPROF_REPORT_PAGE_PACK_H

#include <stdio.h>

/* Made by report/page/SConscript from page.html and diff.html. */
extern const unsigned char page_html[];
extern const unsigned char diff_html[];

/* Starts writing a page to `out`, and gives the stream that takes its JSON. Closing that stream
 * finishes the page. */
FILE *pack_open(const unsigned char *page, FILE *out);

#endif
