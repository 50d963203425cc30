#include "recording/parser.h"

bool parse_exchanges(struct parser *parser, const struct piece *piece)
{
    return parser && piece;
}

bool parse_device(struct parser *parser, const struct piece *piece)
{
    return parser && piece;
}

void operations_deinit(struct operations *operations)
{
    (void)operations;
}
