/* The inner loops of the book's solver: CFR over every hand at once, and a best response.
 *
 * A round is a graph of nodes, each a seat on turn and the bids that it remembers. Edge 0 of a node
 * is the call, and the others are raises. Where histories merge, so do the beliefs about the cups;
 * elsewhere this is exact CFR. Values run from -1 (lose a die) to +1. The hero's rival is either
 * the other seat's strategy or, for the whole round, a NAIVE player who follows fixed `habits`.
 *
 * Sums run in a fixed order over eight lanes, so the result does not depend on the compiler's
 * choice of instructions. Fused multiply-add must stay off for the same reason.
 */
#include <stdint.h>

#define LANES 8
#define MAX_WIDTH 32 /* in vectors: 252 hands */
#define MAX_EDGES 64
#define CODES 61 /* the opening, and 60 bids */
#define TALLIES 6 /* a cup backs a face with 0 to 5 dice */
#define NAIVE 2 /* after the two seats, wherever hands are weighed */
#define EACH(i, n) for (int i = 0; i < (n); i++)

typedef float vec __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t mask __attribute__((vector_size(4 * LANES), aligned(4)));

/* Field for field the `NODE` dtype of graph.py. */
typedef struct {
    int32_t seat, quantity, face; /* quantity 0: nobody has bid */
    int32_t edges, first_edge;
    int32_t first_row, first_habit; /* offsets in vectors, with one row of hands an edge */
    float flow, own_reach[2];
    float callers[TALLIES]; /* chance that the seat calls with this many dice behind the bid */
} Node;

/* Field for field `_Round` in graph.py. */
typedef struct {
    int64_t count, hero, width[3], stride;
    Node *nodes;         /* each before its children */
    int32_t *children;   /* by edge */
    float *tolls;        /* by edge: what the hero pays for it */
    float *taken;        /* by edge: the chance of it, over all hands */
    vec *priors;         /* by seat */
    int32_t *backing;    /* by seat, face and hand */
    vec *habits;         /* the naive player's strategy, and anybody's slips */
    vec *regrets, *average;
    vec *beliefs;        /* by node and seat */
    vec *values;         /* by node */
} Round;

static inline vec positive(vec v) { return (vec)((mask)v & (v > 0)); }
static inline float lanes(vec v) {
    return ((v[0] + v[4]) + (v[1] + v[5])) + ((v[2] + v[6]) + (v[3] + v[7]));
}
static inline void add(vec *restrict to, float times, const vec *restrict from, int width) {
    EACH(h, width) to[h] += times * from[h];
}
static inline vec *belief(const Round *r, int node, int seat) {
    return r->beliefs + (3 * node + seat) * r->stride;
}
static inline const int32_t *backing(const Round *r, int seat, int face) {
    return r->backing + (seat * 7 + face) * r->stride * LANES;
}

/* Adds up `weights` over the seat's hands, by how many dice of each back the face. */
static void tally(const Round *r, int seat, int face, const vec *weights, float *by_count) {
    const mask *backed = (const mask *)backing(r, seat, face);
    EACH(k, TALLIES) {
        vec sum = {0};
        EACH(h, r->width[seat]) sum += (vec)((mask)weights[h] & (backed[h] == k));
        by_count[k] = lanes(sum);
    }
}

/* Sets `out` to `sign` times the bidder's payoff for each of the seat's hands, after a call. */
static void showdown(const Round *r, int seat, int quantity, int face, const float *rival,
                     float sign, vec *out) {
    const mask *backed = (const mask *)backing(r, seat, face);
    EACH(h, r->width[seat]) out[h] = (vec){0};
    EACH(mine, TALLIES) {
        float payoff = 0;
        EACH(theirs, TALLIES)
            payoff += mine + theirs >= quantity ? rival[theirs] : -rival[theirs];
        vec all = (vec){0} + sign * payoff;
        EACH(h, r->width[seat]) out[h] += (vec)((mask)all & (backed[h] == mine));
    }
}

/* Sets `scale` to what turns the node's regrets into chances. No regret is ever quite zero. */
static inline void matching(const Node *n, const vec *regrets, int width, vec *scale) {
    EACH(h, width) scale[h] = regrets[h];
    for (int e = 1; e < n->edges; e++) EACH(h, width) scale[h] += regrets[e * width + h];
    EACH(h, width) scale[h] = 1 / scale[h];
}

/* Works out the beliefs at every node, when each move is a slip with chance `slip`. */
void spread(Round *r, float slip) {
    EACH(i, r->count) {
        /* A trace of the prior keeps beliefs defined where nobody goes. */
        float trace = i ? 1e-20f : 1;
        EACH(s, 3) EACH(h, r->width[s]) belief(r, i, s)[h] = r->priors[s * r->stride + h] * trace;
        r->nodes[i].flow = r->nodes[i].own_reach[0] = r->nodes[i].own_reach[1] = trace;
    }
    EACH(i, r->count) {
        Node *n = r->nodes + i;
        int seat = n->seat, width = r->width[seat], hero = seat == r->hero;
        const vec *mine = belief(r, i, seat), *theirs = belief(r, i, !seat);
        const vec *naive = belief(r, i, NAIVE);
        vec scale[MAX_WIDTH], moved[MAX_WIDTH], habitual[MAX_WIDTH];
        float flow = n->flow, shrink = 1 / flow;
        EACH(s, 2) n->own_reach[s] *= shrink;
        EACH(s, 3) EACH(h, r->width[s]) belief(r, i, s)[h] *= shrink;
        matching(n, r->regrets + n->first_row, width, scale);
        EACH(h, width) scale[h] *= 1 - slip;
        EACH(e, n->edges) {
            const vec *regret = r->regrets + n->first_row + e * width;
            const vec *habit = r->habits + n->first_habit + e * width;
            vec sum = {0};
            /* Half of the slips are by habit, and half are to any raise at all. */
            float stray = e || n->edges == 1 ? 0.5f * slip / (n->edges - !!e) : 0;
            EACH(h, width)
                sum += moved[h] = mine[h] * (regret[h] * scale[h] + 0.5f * slip * habit[h] + stray);
            if (!hero) EACH(h, width) sum += habitual[h] = naive[h] * habit[h];
            float taken = r->taken[n->first_edge + e] = lanes(sum), onward = flow * taken;
            if (!e) {
                if (!hero) EACH(h, width) moved[h] += habitual[h];
                tally(r, seat, n->face, moved, n->callers);
                continue;
            }
            int c = r->children[n->first_edge + e];
            add(belief(r, c, seat), flow, moved, width);
            add(belief(r, c, !seat), onward, theirs, r->width[!seat]);
            if (hero) add(belief(r, c, NAIVE), onward, naive, r->width[NAIVE]);
            else add(belief(r, c, NAIVE), flow, habitual, width);
            r->nodes[c].flow += onward;
            r->nodes[c].own_reach[seat] += onward * n->own_reach[seat] * taken;
            r->nodes[c].own_reach[!seat] += onward * n->own_reach[!seat];
        }
    }
}

/* One step of discounted CFR+ for a seat, on the beliefs that `spread` left. */
void improve(Round *r, int seat, float discount, float weight) {
    int width = r->width[seat];
    for (int i = r->count - 1; i >= 0; i--) {
        Node *n = r->nodes + i;
        vec *value = r->values + i * r->stride, scale[MAX_WIDTH], call[MAX_WIDTH];
        const vec *after[MAX_EDGES] = {call};
        for (int e = 1; e < n->edges; e++)
            after[e] = r->values + r->children[n->first_edge + e] * r->stride;
        /* The naive player collects no tolls, having no memory to profit by. */
        float toll[MAX_EDGES], owed = 1;
        if (seat == r->hero) {
            vec naive = {0};
            EACH(h, r->width[NAIVE]) naive += belief(r, i, NAIVE)[h];
            owed = lanes(naive) - 1;
        }
        EACH(e, n->edges) toll[e] = r->tolls[n->first_edge + e] * owed;
        if (n->seat != seat) {
            showdown(r, seat, n->quantity, n->face, n->callers, 1, value);
            for (int e = 1; e < n->edges; e++)
                EACH(h, width) value[h] += r->taken[n->first_edge + e] * (after[e][h] + toll[e]);
            continue;
        }
        float rival[TALLIES];
        vec rivals[MAX_WIDTH];
        EACH(h, r->width[!seat]) rivals[h] = belief(r, i, !seat)[h];
        if (seat == r->hero) add(rivals, 1, belief(r, i, NAIVE), r->width[NAIVE]);
        tally(r, !seat, n->face, rivals, rival);
        showdown(r, seat, n->quantity, n->face, rival, -1, call);
        vec *regrets = r->regrets + n->first_row, *average = r->average + n->first_row;
        matching(n, regrets, width, scale);
        EACH(h, width) value[h] = (vec){0};
        EACH(e, n->edges) EACH(h, width)
            value[h] += regrets[e * width + h] * scale[h] * (after[e][h] + toll[e]);
        if (weight > 0 && seat == r->hero) {
            const vec *mine = belief(r, i, seat);
            float reach = weight * n->own_reach[seat];
            EACH(e, n->edges) EACH(h, width)
                average[e * width + h] += regrets[e * width + h] * scale[h] * mine[h] * reach;
        }
        /* The opener's edge 0 is a call that the rules forbid. */
        for (int e = !n->quantity; e < n->edges; e++) EACH(h, width) {
            vec gain = n->own_reach[!seat] * (after[e][h] + toll[e] - value[h]);
            regrets[e * width + h] = positive(regrets[e * width + h] * discount + gain) + 1e-20f;
        }
    }
}

/* A fixed strategy, and where every legal bid leads in it: raises that it never makes included. */
typedef struct {
    const Round *round;
    const vec *chances;
    const int32_t *leads; /* by node and bid; -1 where the bid is illegal */
    int seat;             /* the responder's */
    float floor;
} Response;

/* Sets `best` to the responder's value at node `i` for each hand, with perfect recall.
 * `reach` is the chance that the strategy holds each hand and has played this way. */
static void respond(Response *b, int i, const vec *reach, vec *best) {
    const Round *r = b->round;
    const Node *n = r->nodes + i;
    int width = r->width[b->seat], theirs = r->width[!b->seat];
    vec value[MAX_WIDTH], moved[MAX_WIDTH];
    float by_count[TALLIES], mass = 0;
    if (n->seat == b->seat) {
        tally(r, !b->seat, n->face, reach, by_count);
        showdown(r, b->seat, n->quantity, n->face, by_count, -1, best);
        EACH(k, TALLIES) mass += by_count[k];
        if (mass < b->floor) return;
        EACH(bid, CODES) {
            if (b->leads[i * CODES + bid] < 0) continue;
            respond(b, b->leads[i * CODES + bid], reach, value);
            EACH(h, width) best[h] += positive(value[h] - best[h]);
        }
        return;
    }
    EACH(e, n->edges) {
        vec sum = {0};
        EACH(h, theirs) sum += moved[h] = reach[h] * b->chances[n->first_row + e * theirs + h];
        if (!e) {
            tally(r, !b->seat, n->face, moved, by_count);
            showdown(r, b->seat, n->quantity, n->face, by_count, 1, best);
        } else if (lanes(sum) > 0) {
            respond(b, r->children[n->first_edge + e], moved, value);
            EACH(h, width) best[h] += value[h];
        }
    }
}

/* The value of a best response to the hero. It just calls in lines less likely than `floor`. */
float best_response(const Round *r, const vec *chances, const int32_t *leads, float floor) {
    int seat = !r->hero;
    Response b = {r, chances, leads, seat, floor};
    const vec *free = r->priors + seat * r->stride, *naive = r->priors + NAIVE * r->stride;
    vec best[MAX_WIDTH], sum = {0};
    respond(&b, 0, r->priors + r->hero * r->stride, best);
    EACH(h, r->width[seat]) sum += best[h] * (free[h] + naive[h]);
    return lanes(sum);
}
