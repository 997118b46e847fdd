/* For a QFunction whose context is copied. Unlike other preludes it is read as part of the user's text. */

/* The number of the first byte that differs, from 1; or 0. */
static inline int omk_first_change(const void *omk_old, const void *omk_new, int omk_size)
{
    int omk_first = 0;
    for (int omk_at = omk_size; omk_at > 0; omk_at--)
        if (((const unsigned char *)omk_old)[omk_at - 1] != ((const unsigned char *)omk_new)[omk_at - 1])
            omk_first = omk_at;
    return omk_first;
}
