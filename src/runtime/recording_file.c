#include "runtime/recording_file.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

static const char *const kind_words[] = {
    [RECORD_FILE] = "file", [RECORD_KERNEL] = "kernel", [RECORD_OPERATOR] = "operator",
    [RECORD_MAP] = "map",   [RECORD_CHOICE] = "choice", [RECORD_WORK] = "work"};

void record_write(const struct record *record, struct text *out)
{
    text_printf(out, "omnikern recording %d %s %s", RECORDING_VERSION, kind_words[record->kind],
                record->digest.hex);
    fields_add_bytes(out, record->body);
    text_add(out, "\n");
}

static omk_status read_record(const char *path, struct fields *fields, ptrdiff_t offset,
                              struct record *record)
{
    fields_expect(fields, "omnikern");
    fields_expect(fields, "recording");
    if (fields->failed && offset == 0)
        return failure(OMK_INVALID, "%s is not a recording, which starts with \"omnikern recording\"", path);
    const int64_t version = fields_integer(fields, 1, INT32_MAX);
    if (version > RECORDING_VERSION)
        return failure(OMK_UNAVAILABLE,
                       "%s is a recording of format %" PRId64 ", and omnikern " OMK_VERSION
                       " reads up to format %d; it needs a newer omnikern",
                       path, version, RECORDING_VERSION);
    record->kind = (enum record_kind)fields_choice(fields, COUNT_OF(kind_words), kind_words);
    const struct bytes checksum = fields_word(fields);
    record->body = fields_string(fields);
    record->digest = sha256(record->body.data, record->body.size);
    if (fields->failed || !bytes_are(checksum, record->digest.hex))
        return failure(OMK_INVALID, "%s is %s in the record at byte %td; delete it, and record again", path,
                       fields->failed ? "truncated or damaged" : "damaged", offset);
    return OMK_OK;
}

omk_status records_read(const char *path, struct bytes bytes, record_taker *take, void *context)
{
    omk_status status = OMK_OK;
    for (struct fields fields = fields_of(bytes); status == OMK_OK && !fields_are_over(&fields);) {
        struct record record;
        status = read_record(path, &fields, fields.at - bytes.data, &record);
        if (status == OMK_OK)
            status = take(&record, context);
    }
    return status;
}
