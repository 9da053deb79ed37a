/* Makes the likeliest raise, or calls if the standing bid is likelier to be false than that.
   The referee writes JSON without spaces, so sscanf is parser enough. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct table {
    int sides, wild, unseen, held[21];
};

static double at_least(int needed, int dice, double p) {
    double exactly[101] = {1}, total = 0;
    for (int n = 1; n <= dice; n++)
        for (int k = n; k >= 0; k--) exactly[k] = exactly[k] * (1 - p) + (k ? exactly[k - 1] * p : 0);
    for (int k = needed > 0 ? needed : 0; k <= dice; k++) total += exactly[k];
    return total;
}

static double chance(const struct table *t, int quantity, int face) {
    int wild = t->wild && face != 1;
    return at_least(quantity - t->held[face] - wild * t->held[1], t->unseen, (1.0 + wild) / t->sides);
}

/* Where the value of a key starts. Give the key with its colon, which no rival's talk can imitate. */
static const char *value(const char *line, const char *key) {
    return strstr(line, key) + strlen(key);
}

static void act(const char *line, struct table t) {
    int number, used, quantity = 0, face = 0, standing, its_face;
    t.wild = *value(line, "\"ones_wild\":") == 't';
    for (const char *s = value(line, "\"counts\":"); sscanf(s, "%*[[,]%d%n", &number, &used) == 1; s += used)
        t.unseen += number;
    for (const char *s = value(line, "\"dice\":"); sscanf(s, "%*[[,]%d%n", &number, &used) == 1; s += used)
        t.held[number]++, t.unseen--;

    double best = -1;
    const char *lowest = value(line, "\"min_quantity\":");
    for (int f = 1; f <= t.sides; f++, lowest = strpbrk(lowest + 1, ",]"))
        if (sscanf(lowest + 1, "%d", &number) == 1 && chance(&t, number, f) > best)
            best = chance(&t, quantity = number, face = f);

    const char *bid = value(line, "\"bid\":");
    int facing = sscanf(bid, "{\"quantity\":%d,\"face\":%d", &standing, &its_face) == 2;
    printf("{\"id\":%d,", atoi(value(line, "\"id\":")));
    if (facing && (!face || 1 - chance(&t, standing, its_face) > best))
        puts("\"type\":\"liar\"}");
    else
        printf("\"type\":\"bid\",\"quantity\":%d,\"face\":%d}\n", quantity, face);
}

int main(void) {
    struct table fresh = {0};
    char *line = NULL;
    size_t capacity = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    while (getline(&line, &capacity, stdin) > 0) {
        if (fresh.sides) {
            act(line, fresh);
            continue;
        }
        fresh.sides = atoi(value(line, "\"sides\":"));
        puts("{\"type\":\"ready\"}");
    }
    return 0;
}
