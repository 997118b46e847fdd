#include "report.h"

#include "failure.h"

#include <math.h>
#include <stdio.h>

#define COLUMNS "%-33s %9s %9s %7s %12s %6s %6s %-7s %6s %5s\n"

typedef struct {
    char text[32];
} cell;

void row_name(const struct bench_case *bench_case, const struct row *row, char name[ROW_NAME_SIZE])
{
    static const char *const layouts[] = {
        [LAYOUT_TILED] = "tiled", [LAYOUT_DENSE] = "dense", [LAYOUT_WRAPPED] = "dense"};
    snprintf(name, ROW_NAME_SIZE, "%s/%s/%s", bench_case->name, layouts[row->layout], row->rival->name);
}

void report_title(const struct setting *setting)
{
    printf("omnikern %s, %s on %s; baselines built by %s\n", omk_version(),
           omk_backend_name(omk_device_backend(setting->device)), omk_device_name(setting->device),
           toolchain_compiler(setting->toolchain));
    if (setting->quick)
        puts("A quick run: the sizes are cut down, so the figures mean little and targets are not judged.");
    fflush(stdout);
}

void report_section(struct report *report, const struct setting *setting, struct ceilings ceilings)
{
    report->ceilings = ceilings;
    report->judging = !setting->quick;
    if (ceilings.subject)
        printf("\n%s", ceilings.subject);
    else
        printf("\n%d thread%s", setting->threads, setting->threads == 1 ? "" : "s");
    printf(": memory %.1f GB/s", 1e-9 * ceilings.bytes);
    if (ceilings.operations > 0)
        printf(", peak arithmetic %.0f Gflop/s", 1e-9 * ceilings.operations);
    putchar('\n');
    printf(COLUMNS, "case/layout/baseline", "omnikern", "baseline", "ratio", "quartiles", "must", "aim",
           "meets", "memory", "peak");
    fflush(stdout);
}

/* Zero stands for a figure that does not apply. */
static cell figure(double value, int decimals, const char *unit)
{
    cell result = {"-"};
    if (value > 0)
        snprintf(result.text, sizeof result.text, "%.*f%s", decimals, value, unit);
    return result;
}

static cell nanoseconds(double seconds)
{
    const double value = 1e9 * seconds;
    return figure(value, (value < 100) + (value < 10) + (value < 1) + (value < 0.1), " ns");
}

static cell percentage(double fraction) { return figure(100 * fraction, 0, "%"); }

static cell ratio(enum measure measure, double value)
{
    if (measure == MEASURE_SHARE)
        return percentage(value);
    return measure == MEASURE_SPEEDUP ? figure(value, 2, "x") : figure(value, 3, "");
}

static bool meets(const struct row *row, double value, double target)
{
    return target > 0 && (row->rival->measure == MEASURE_COST ? value <= target : value >= target);
}

/* Counts the row's targets, and names the highest that it meets. */
static const char *judge(struct report *report, const struct row *row, double value)
{
    if (!report->judging || row->must == 0)
        return "-";
    const bool must = meets(row, value, row->must), aim = meets(row, value, row->aim);
    report->musts++;
    report->musts_met += must;
    report->aims += row->aim > 0;
    report->aims_met += aim;
    return aim ? "aim" : must ? "must" : "MISSED";
}

static void remember_rival(struct report *report, const struct rival *rival)
{
    size_t i = 0;
    while (i + 1 < MAX_RIVALS && report->rivals[i] && report->rivals[i] != rival)
        i++;
    report->rivals[i] = rival;
}

void report_row(struct report *report, const char *name, const struct row *row,
                const struct workload *workload, const struct duel *duel, const struct contender *theirs)
{
    const enum measure measure = row->rival->measure;
    const bool cost = measure == MEASURE_COST;
    double quartiles[3];
    for (int q = 0; q < 3; q++)
        quartiles[q] = cost ? 1 / duel->speedup[2 - q] : duel->speedup[q];
    char spread[2 * sizeof(cell)];
    snprintf(spread, sizeof spread, "%s-%s", ratio(measure, quartiles[0]).text,
             ratio(measure, quartiles[2]).text);

    const char *verdict = duel->disturbed       ? "busy"
                          : theirs->handicapped ? "-"
                                                : judge(report, row, quartiles[1]);
    const double points = (double)workload->points, per = cost ? 1 : points;
    const double rate = cost ? 0 : points / duel->our_seconds;
    printf(COLUMNS, name, nanoseconds(duel->our_seconds / per).text,
           nanoseconds(duel->their_seconds / per).text, ratio(measure, quartiles[1]).text, spread,
           ratio(measure, row->must).text, ratio(measure, row->aim).text, verdict,
           percentage(rate * (double)workload_bytes_per_point(workload) / report->ceilings.bytes).text,
           percentage(rate * workload->problem->operations / report->ceilings.operations).text);
    if (*theirs->note)
        printf("    %s\n", theirs->note);
    fflush(stdout);
    report->rows++;
    report->disturbed += duel->disturbed;
    remember_rival(report, row->rival);
}

void report_footprint(struct report *report, const struct footprint *footprint)
{
    const double kibibyte = 1024, result = (double)footprint->result;
    const double peak = fmax((double)footprint->allocated, (double)footprint->resident);
    const double share = fmax(peak - result, 0) / (double)footprint->input;
    printf("    a call allocates %.0f KiB", (double)footprint->allocated / kibibyte);
    if (footprint->resident >= 0)
        printf(" and lifts the resident peak by %.0f KiB", (double)footprint->resident / kibibyte);
    printf(": %.3f%% of its input%s", 100 * share, result > 0 ? " beside its result" : "");
    if (report->judging) {
        const bool met = share < 0.01;
        report->musts++;
        report->musts_met += met;
        printf(" (under 1%%: %s)", met ? "met" : "MISSED");
    }
    putchar('\n');
    fflush(stdout);
}

void report_failure(struct report *report, const char *name)
{
    printf("%-33s FAILED\n", name);
    fflush(stdout);
    report->rows++;
    report->failures++;
}

void report_summary(const struct report *report, const struct setting *setting)
{
    printf("\nTimes are for one point. Each figure is the median of %d interleaved pairs.\n"
           "tiled   omnikern's own arrays, with layout=tiled\n"
           "dense   C order; for a plain launch, the plain loop's own buffers, wrapped\n",
           setting->effort.pairs);
    for (size_t i = 0; i < MAX_RIVALS && report->rivals[i]; i++)
        printf("%-7s %s\n", report->rivals[i]->name, report->rivals[i]->description);
    puts(
        "memory  bytes read and written, as a share of the best bare triad's; data in a cache can pass 100%\n"
        "peak    operations as written, as a share of multiply-adds (two each); a division or function is "
        "one");

    printf("\nResults agree in %d of %d rows.", report->rows - report->failures, report->rows);
    if (report->musts > 0)
        printf(" Musts met: %d of %d. Aims met: %d of %d.", report->musts_met, report->musts,
               report->aims_met, report->aims);
    putchar('\n');
    if (report->disturbed > 0)
        printf("Other processes kept taking the processors in %d of them, which are marked busy and not "
               "judged.\n",
               report->disturbed);
    fflush(stdout);
}
