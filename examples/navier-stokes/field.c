#include "field.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ranks.h"
#include "support.h"

/* Each lies in the file as its size in bytes and then its values, in turn. */
enum { QUANTITIES = 3 };
static const struct {
    const char *name;
    int first, count; /* among the primitive variables */
} quantities[QUANTITIES] = {{"density", 0, 1}, {"velocity", 1, 3}, {"pressure", 4, 1}};

static int64_t offset_of(int quantity, int64_t side)
{
    return 8 *
           (quantity + side * side * side * (quantity < QUANTITIES ? quantities[quantity].first : FIELDS));
}

static void print_header(FILE *text, const struct solver *s, int side)
{
    const int last = side - 1, n = s->element.n;
    fprintf(text,
            "<VTKFile type='RectilinearGrid' version='1.0' byte_order='%s' header_type='UInt64'>\n"
            "<RectilinearGrid WholeExtent='0 %d 0 %d 0 %d'><Piece Extent='0 %d 0 %d 0 %d'>\n<PointData>\n",
            __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian", last, last, last, last,
            last, last);
    for (int q = 0; q < QUANTITIES; q++)
        fprintf(text,
                "<DataArray type='Float64' Name='%s' NumberOfComponents='%d' format='appended' "
                "offset='%lld'/>\n",
                quantities[q].name, quantities[q].count, (long long)offset_of(q, side));
    fputs("</PointData>\n<Coordinates>\n", text);
    for (int axis = 0; axis < 3; axis++) {
        fprintf(text, "<DataArray type='Float64' Name='%c' format='ascii'>", "xyz"[axis]);
        for (int i = 0; i < side; i++)
            fprintf(text, " %.17g", solver_coordinate(s, i / n, i % n));
        fputs("</DataArray>\n", text);
    }
    fputs("</Coordinates>\n</Piece></RectilinearGrid>\n<AppendedData encoding='raw'>_", text);
}

static bool write_at(int file, int64_t offset, const void *data, size_t size)
{
    for (ssize_t done = 0, more; done < (ssize_t)size; done += more)
        if ((more = pwrite(file, (const char *)data + done, size - done, offset + done)) <= 0)
            return false;
    return true;
}

static void make_primitive(double u[FIELDS], double gamma)
{
    for (int i = 1; i <= 3; i++) {
        u[i] /= u[0];
        u[4] -= u[0] * u[i] * u[i] / 2;
    }
    u[4] *= gamma - 1;
}

/* The block's values of one quantity, a row of points along x at a time. */
static bool write_block(const struct solver *s, const double *values, int q, int file, int64_t start)
{
    const struct mesh *m = &s->mesh;
    const int64_t n = s->element.n, side = m->size * n, count = quantities[q].count;
    const int64_t length = m->extent[0] * n * count;
    double *row = allocate(length, sizeof *row);
    bool good = true;
    for (int64_t z = 0; z < m->extent[2] * n; z++)
        for (int64_t y = 0; y < m->extent[1] * n && good; y++) {
            for (int64_t i = 0; i < length; i++) {
                const int64_t x = i / count, cell = (z / n * m->extent[1] + y / n) * m->extent[0] + x / n;
                const int64_t point = ((m->number[cell] * n + z % n) * n + y % n) * n + x % n;
                row[i] = values[point * FIELDS + quantities[q].first + i % count];
            }
            const int64_t at = ((m->first[2] * n + z) * side + m->first[1] * n + y) * side + m->first[0] * n;
            good = write_at(file, start + 8 * at * count, row, 8 * length);
        }
    free(row);
    return good;
}

bool write_field(struct solver *s, int file)
{
    static const char footer[] = "\n</AppendedData>\n</VTKFile>\n";
    const int side = s->mesh.size * s->element.n;
    char *header;
    size_t header_size;
    FILE *text = open_memstream(&header, &header_size);
    if (!text)
        return false;
    print_header(text, s, side);
    bool good = fclose(text) == 0;
    const int64_t start = (int64_t)header_size, end = start + offset_of(QUANTITIES, side);
    if (good && ranks.own == 0)
        good = write_at(file, 0, header, header_size) && write_at(file, end, footer, sizeof footer - 1) &&
               ftruncate(file, end + (int64_t)sizeof footer - 1) == 0;
    free(header);

    double *values = solver_get(s, s->state);
    for (int64_t i = 0; i < omk_array_count(s->state); i += FIELDS)
        make_primitive(values + i, s->problem.gamma);
    for (int q = 0; q < QUANTITIES && good; q++) {
        const int64_t at = start + offset_of(q, side), size = 8LL * side * side * side * quantities[q].count;
        good = (ranks.own > 0 || write_at(file, at, &size, 8)) && write_block(s, values, q, file, at + 8);
    }
    free(values);
    return good;
}
