#ifndef FACTOR
#define FACTOR 2
#endif

omk_real_t third(omk_real_t x) { return x / 3; }

void scale(const double x[1], OMK_OUT double y[1]) { y[0] = FACTOR * x[0]; }

/* Each group of four reverses its part. */
void reverse(OMK_GROUP(4), OMK_WHOLE const int *in, OMK_WHOLE int *out, OMK_LOCAL int part[4])
{
    OMK_EACH_ITEM (i)
        part[i] = in[omk_global_index(0)];
    omk_barrier();
    OMK_EACH_ITEM (i)
        out[omk_global_index(0)] = part[3 - i];
}
