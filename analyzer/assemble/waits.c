/* Which of a process's blocked time is waiting, and where. The rest is idle: it holds nothing up.
 */
#include "assemble/account.h"
#include "model/programs.h"

/* Starting and ending a child takes time too, so less than this is not held against it. */
#define UNEXPLAINED_SECONDS 0.25
#define UNEXPLAINED_SHARE 0.5

static uint32_t index_of(const struct account *account)
{
    return VEC_INDEX(account->assembly->recording->images, account->image);
}

void survey_waits(struct account *account)
{
    const struct image *image = account->image;
    const struct ancestry *ancestry = &account->assembly->lineage->ancestry[index_of(account)];
    double waited = ancestry->child_wait_seconds;
    double rest = waited - ancestry->children_seconds;
    if (ancestry->children_recorded || rest < UNEXPLAINED_SECONDS ||
        rest < UNEXPLAINED_SHARE * waited)
        return;
    account->child_wait_share = rest / waited;
    profile_warn(
        account->assembly->profile,
        "%s waited for a child that was not recorded, which counts as its waiting: a static, "
        "set-user-ID, 32-bit or musl program, or one started with an emptied environment",
        base_name(image->program));
}

/* Whether a pipe only joins the helpers that a program started, as a solver does for its operator.
 * That program is waiting too, and once is enough. */
static bool is_among_helpers(const struct account *account, enum wait_kind kind)
{
    const struct image *images = account->assembly->recording->images.items;
    const struct ancestry *ancestry = account->assembly->lineage->ancestry;
    uint32_t first = index_of(account);
    while (ancestry[first].execed)
        first = ancestry[first].parent;
    const struct image *starter =
        ancestry[first].parent == NONE ? NULL : &images[ancestry[first].parent];
    if (starter == NULL || is_launcher(base_name(starter->program)))
        return false;
    const struct sfp_header *own = &account->image->header;
    return account->image->forked ||
           (kind == WAIT_PIPE_READ ? own->stdin_pipe != starter->header.stdin_pipe
                                   : own->stdout_pipe != starter->header.stdout_pipe);
}

static bool is_idle(const struct account *account, const struct stack *stack,
                    const struct node *node, enum wait_kind kind)
{
    static const char *const parked[] = {"pthread_cond_", "sem_",   "pause",  "sig",
                                         "poll",          "epoll_", "select", NULL};
    const struct profile *profile = account->assembly->profile;
    const struct lineage *lineage = account->assembly->lineage;
    const struct ancestry *ancestry = &lineage->ancestry[index_of(account)];
    if ((ancestry->has_children && is_launcher(base_name(account->image->program))) ||
        ((kind == WAIT_PIPE_READ || kind == WAIT_PIPE_WRITE) && is_among_helpers(account, kind)))
        return true;
    if (node->thread == 0)
        return false;
    return stack->user == NONE ||
           (lineage->parked.items[ancestry->first_thread + node->thread] &&
            stack->outer_call != NONE &&
            starts_with_any(profile->functions.items[stack->outer_call].name, parked));
}

static void add_wait_site(struct assembly *assembly, const struct stack *stack, enum wait_kind kind,
                          double time)
{
    struct profile *profile = assembly->profile;
    const struct frame *own = &profile->frames.items[stack->own];
    const struct frame *user = stack->user == NONE ? own : &profile->frames.items[stack->user];
    uint32_t call = stack->outer_call == NONE ? own->function : stack->outer_call;
    call = call == user->function ? NONE : call;
    uint32_t *slot = map_slot(&assembly->waits, pair(user->function, user->line), pair(call, kind));
    if (*slot == NONE) {
        *slot = profile->waits.count;
        *VEC_PUSH(profile->waits) = (struct wait_site){user->function, user->line, call, kind, 0};
    }
    profile->waits.items[*slot].seconds += time;
}

double add_wait(struct account *account, const struct stack *stack, const struct node *node,
                double time)
{
    enum wait_kind kind = (enum wait_kind)(node_address(account->assembly->recording, node).offset -
                                           SFP_MARK_WAIT_SLEEP);
    double waiting = kind == WAIT_CHILD                    ? account->child_wait_share * time
                     : is_idle(account, stack, node, kind) ? 0
                                                           : time;
    account->assembly->profile->idle_seconds += time - waiting;
    if (waiting > 0) {
        account->process->wait_seconds += waiting;
        account->process->waits[kind] += waiting;
        account->process->threads.items[node->thread].wait_seconds += waiting;
        add_wait_site(account->assembly, stack, kind, waiting);
    }
    return waiting;
}
