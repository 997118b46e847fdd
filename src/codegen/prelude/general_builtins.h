/* One item of each general built-in. They are compiled with no fused multiply-add but those that they ask
 * for. Arithmetic on float32 is done in the widest type and then rounded, which gives the same bits. */

#ifdef __OPENCL_VERSION__
#define fmaf fma
#endif

OMK_INLINE omk_wide omk_rounded(omk_wide real, omk_i64 type) { return type == OMK_F32 ? (float)real : real; }

OMK_INLINE omk_i64 omk_sum(omk_i64 a, omk_i64 b, omk_i64 type)
{
    return omk_is_real(type) ? omk_from_real(omk_as_real(a, type) + omk_as_real(b, type), type)
                             : omk_convert((omk_i64)((omk_u64)a + (omk_u64)b), OMK_I64, type);
}

OMK_INLINE omk_i64 omk_times(omk_i64 a, omk_i64 b, omk_i64 type)
{
    return omk_is_real(type) ? omk_from_real(omk_as_real(a, type) * omk_as_real(b, type), type)
                             : omk_convert((omk_i64)((omk_u64)a * (omk_u64)b), OMK_I64, type);
}

OMK_INLINE bool omk_is_nan(omk_i64 value, omk_i64 type)
{
    return omk_is_real(type) && omk_as_real(value, type) != omk_as_real(value, type);
}

/* An integer that sorts as the values do. A real's magnitude sorts as its bits, and both zeros get 0. */
OMK_INLINE omk_i64 omk_order(omk_i64 value, omk_i64 type)
{
    const omk_u64 bits = (omk_u64)value, sign = (omk_u64)1 << (type == OMK_F32 ? 31 : 63);
    if (omk_is_real(type))
        return bits & sign ? -(omk_i64)(bits ^ sign) : value;
    return type == OMK_U64 ? (omk_i64)(bits ^ sign) : value;
}

/* ---- compute ---- */

OMK_INLINE void omk_compute(OMK_WHOLE const struct omk_head *head, const struct omk_cursor *cursors)
{
    const omk_i64 x = omk_load(cursors[OMK_COMPUTE_X]), y = omk_load(cursors[OMK_COMPUTE_Y]),
                  z = omk_load(cursors[OMK_COMPUTE_Z]);
    omk_i64 type = cursors[OMK_COMPUTE_X].operand->value_type, result = x;
    switch (head->operation) {
    case OMK_DO_MULTIPLY_ADD:
        result = omk_sum(omk_times(x, y, type), z, type);
        break;
    case OMK_DO_ABS:
        result = omk_from_real(fabs(omk_as_real(x, type)), type);
        break;
    case OMK_DO_SQRT:
        result = omk_from_real(sqrt(omk_as_real(x, type)), type);
        break;
    case OMK_DO_FLOOR:
        result = omk_from_real(floor(omk_as_real(x, type)), type);
        break;
    case OMK_DO_ORDER:
        result = omk_is_nan(x, type) ? z : omk_order(x, type) ^ y;
        type = OMK_I64;
        break;
    case OMK_DO_IF_NAN:
        result = omk_is_nan(x, type) ? z : y;
        type = OMK_I64;
        break;
    }
    omk_store(cursors[OMK_COMPUTE_OUT],
              omk_convert(result, type, cursors[OMK_COMPUTE_OUT].operand->value_type));
}

/* ---- Steps ---- */

#define OMK_EACH_STEP(step)                                                                       \
    const omk_i64 omk_given_end = omk_load(cursors[OMK_STEPS_END]);                               \
    const omk_i64 omk_stop = omk_given_end < head->step_limit ? omk_given_end : head->step_limit; \
    OMK_ROLLED for (omk_i64 step = omk_load(cursors[OMK_STEPS_FIRST]); step < omk_stop; step++)

OMK_INLINE omk_i64 omk_x_of(const struct omk_cursor *cursors, omk_i64 step)
{
    const omk_i64 pick = omk_load(omk_component(cursors[OMK_STEPS_PICK], 0, step));
    return omk_load(omk_component(cursors[OMK_STEPS_X], 0, pick));
}

OMK_INLINE struct omk_cursor omk_y_at(const struct omk_cursor *cursors, omk_i64 step)
{
    return omk_component(cursors[OMK_STEPS_Y], 0, step);
}

/* ---- fold ---- */

enum {
    OMK_SUM,
    OMK_PRODUCT,
    OMK_MIN,
    OMK_MAX,
    OMK_ANY,
    OMK_ALL,
    OMK_SUM_SKIP_NAN,
    OMK_PRODUCT_SKIP_NAN,
    OMK_MIN_SKIP_NAN,
    OMK_MAX_SKIP_NAN,
    OMK_ARGMIN
};

/* Kahan's. What an infinite total has lost is NaN, which must not reach it. */
OMK_INLINE omk_i64 omk_compensated_sum(omk_i64 total, omk_i64 x, omk_i64 *lost, omk_i64 type)
{
    const omk_wide before = omk_as_real(total, type);
    const omk_wide term = omk_rounded(omk_as_real(x, type) - omk_as_real(*lost, type), type);
    const omk_wide after = omk_rounded(before + term, type);
    const omk_wide excess = omk_rounded(omk_rounded(after - before, type) - term, type);
    *lost = omk_from_real(excess - excess == 0 ? excess : 0, type);
    return omk_from_real(after, type);
}

OMK_INLINE omk_i64 omk_folded(omk_i64 fold, omk_i64 total, omk_i64 x, omk_i64 *lost, bool compensates,
                              omk_i64 type)
{
    const bool skips_nan = fold >= OMK_SUM_SKIP_NAN;
    fold -= skips_nan ? OMK_SUM_SKIP_NAN : 0;
    if (skips_nan && omk_is_nan(x, type))
        return total;
    if (fold == OMK_SUM)
        return compensates ? omk_compensated_sum(total, x, lost, type) : omk_sum(total, x, type);
    if (fold == OMK_PRODUCT)
        return omk_times(total, x, type);
    if (omk_is_nan(x, type))
        return x;
    if (omk_is_nan(total, type))
        return skips_nan ? x : total;
    const omk_i64 old_order = omk_order(total, type), new_order = omk_order(x, type);
    return (fold == OMK_MIN || fold == OMK_ALL ? new_order < old_order : new_order > old_order) ? x : total;
}

OMK_INLINE void omk_fold(OMK_WHOLE const struct omk_head *head, const struct omk_cursor *cursors)
{
    const omk_i64 type = cursors[OMK_STEPS_TOTAL].operand->value_type;
    const bool compensates = omk_is_real(cursors[OMK_FOLD_EXTRA].operand->value_type);
    omk_i64 total = omk_load(cursors[OMK_STEPS_TOTAL]), extra = omk_load(cursors[OMK_FOLD_EXTRA]);
    OMK_EACH_STEP(step)
    {
        const omk_i64 x = omk_x_of(cursors, step);
        if (head->operation == OMK_ARGMIN)
            OMK_FOLD_PAIR(total, extra, x, omk_load(omk_y_at(cursors, step)));
        else
            total = omk_folded(head->operation, total, x, &extra, compensates, type);
    }
    omk_store(cursors[OMK_STEPS_TOTAL], total);
    omk_store(cursors[OMK_FOLD_EXTRA], extra);
}

/* ---- scan ---- */

OMK_INLINE void omk_scan(OMK_WHOLE const struct omk_head *head, const struct omk_cursor *cursors)
{
    const omk_i64 type = cursors[OMK_STEPS_TOTAL].operand->value_type;
    const omk_i64 before = omk_load(cursors[OMK_STEPS_TOTAL]);
    omk_i64 within = omk_is_real(type) ? omk_from_real(-0.0F, type) : 0;
    OMK_EACH_STEP(step)
    {
        within = omk_sum(within, omk_x_of(cursors, step), type);
        omk_store(omk_y_at(cursors, step), omk_sum(before, within, type));
    }
}

/* ---- product ---- */

OMK_INLINE omk_i64 omk_fused(omk_i64 x, omk_i64 y, omk_i64 z, omk_i64 type)
{
    return type == OMK_F32 ? omk_from_single(fmaf(omk_as_single(x), omk_as_single(y), omk_as_single(z)))
                           : omk_from_wide(fma(omk_as_wide(x), omk_as_wide(y), omk_as_wide(z)));
}

OMK_INLINE void omk_product(OMK_WHOLE const struct omk_head *head, const struct omk_cursor *cursors)
{
    const omk_i64 type = cursors[OMK_STEPS_TOTAL].operand->value_type;
    omk_i64 total = omk_load(cursors[OMK_STEPS_TOTAL]);
    OMK_EACH_STEP(step)
    total = omk_fused(omk_x_of(cursors, step), omk_load(omk_y_at(cursors, step)), total, type);
    const omk_i64 kept =
        omk_times(omk_load(cursors[OMK_PRODUCT_BETA]), omk_load(cursors[OMK_PRODUCT_OUT]), type);
    omk_store(cursors[OMK_PRODUCT_OUT], omk_fused(omk_load(cursors[OMK_PRODUCT_ALPHA]), total, kept, type));
}
