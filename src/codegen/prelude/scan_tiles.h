/* Follows scan.h, for a GPU and lines whose own elements lie closest together. Neighbouring threads of that
 * kernel would then be far apart in memory. Here a group takes ROWS of its points, and moves their elements
 * through a tile. Each row is still added up in order, by one item, so the bits are the same. */

#define ROWS 16
#define LANES ROWS
#define COLUMNS 128 /* divides every chunk */

/* The range is (points, LANES). Item (i, j) moves elements of row i, and item (0, j) adds up row j. */
void cumulative_sum_in_tiles(OMK_GROUP(ROWS, LANES), SCAN_PARAMETERS, OMK_LOCAL SUM tile[ROWS][COLUMNS + 1])
{
    OMK_PER_ITEM(int64_t) x_line, y_line, first, end;
    OMK_PER_ITEM(SUM) before, within;
    OMK_EACH_ITEM (i, j) {
        FIND_STRIP(omk_global_index(0));
        omk_own(x_line) = x_strip + X_AT(1, i1);
        omk_own(y_line) = y_strip + Y_AT(1, i1);
        omk_own(first) = part * part_length;
        omk_own(end) = omk_in_range(i, j) ? lesser((part + 1) * part_length, extent0) : 0;
        omk_own(before) = omk_own(within) = ZERO;

        const int64_t point = omk_group_index(0) * ROWS + j;
        if (i == 0 && omk_in_range(j, 0) && !finds_totals)
            for (int64_t earlier = point % strips; earlier < point; earlier += strips)
                omk_own(before) += totals[earlier];
    }

    for (int64_t done = 0; done < part_length; done += COLUMNS) {
        OMK_EACH_ITEM (i, j)
            for (int k = 0; k < COLUMNS; k += LANES) {
                const int64_t at = omk_own(first) + done + k + j;
                tile[i][k + j] = at < omk_own(end) ? (SUM)TERM(x[omk_own(x_line) + X_AT(0, at)]) : ZERO;
            }
        omk_barrier();
        OMK_EACH_ITEM (i, j) {
            if (i > 0)
                continue;
            if ((done & (chunk - 1)) == 0) {
                omk_own(before) += omk_own(within);
                omk_own(within) = ZERO;
            }
            for (int k = 0; k < COLUMNS; k++) {
                omk_own(within) += tile[j][k];
                tile[j][k] = omk_own(before) + omk_own(within);
            }
        }
        omk_barrier();
        OMK_EACH_ITEM (i, j)
            for (int k = 0; k < COLUMNS && !finds_totals; k += LANES) {
                const int64_t at = omk_own(first) + done + k + j;
                if (at < omk_own(end))
                    y[omk_own(y_line) + Y_AT(0, at)] = (Y_TYPE)(RESULT)tile[i][k + j];
            }
    }

    OMK_EACH_ITEM (i, j)
        if (i == 0 && omk_in_range(j, 0) && finds_totals)
            totals[omk_group_index(0) * ROWS + j] = omk_own(within);
}
