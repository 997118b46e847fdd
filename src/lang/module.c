#include "lang/module.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

struct search {
    const char *name;
    struct module_entry *entry;
    bool is_found;
    struct text others; /* the names of the entries */
};

/* Notes an entry's name, and gives whether it is the one that is wanted. */
static bool meet_entry(struct search *search, const char *name, size_t length)
{
    enum { LONG_LIST = 1000 };
    if (search->others.length < LONG_LIST)
        text_printf(&search->others, "%s%.*s", search->others.length > 0 ? ", " : "",
                    (int)smaller((int64_t)length, LONG_LIST), name);
    const bool is_wanted = length == strlen(search->name) && memcmp(name, search->name, length) == 0;
    search->is_found |= is_wanted;
    return is_wanted;
}

static void note_parameter(struct module_entry *entry, int index, struct module_parameter parameter)
{
    if (index < OMK_MAX_ARGUMENTS)
        entry->parameters[index] = parameter;
    entry->count = (int)larger(entry->count, index + 1);
}

/* ---- PTX ---- */

/* A name, a number, a directive with its dot, a string, or one other character. At the end its length is 0.
 */
struct word {
    const char *start;
    size_t length;
};

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\n\f\v");
        const char *close = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (close)
            at = close + 2;
        else if (strncmp(at, "/*", 2) == 0)
            return strchr(at, '\0');
        else if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\n");
        else
            return at;
    }
}

static bool is_of_name(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_$%", letter));
}

static struct word next_word(struct word previous)
{
    const char *start = skip_blanks(previous.start + previous.length), *end = start + (*start != '\0');
    if (*start == '"') {
        end += strcspn(end, "\"\n");
        end += *end == '"';
    }
    while ((*start == '.' || is_of_name(*start)) && is_of_name(*end))
        end++;
    return (struct word){start, (size_t)(end - start)};
}

static bool word_is(struct word word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.start, text, word.length) == 0;
}

/* Each is such as ".param .u64 x" or ".param .align 8 .b8 x[24]". */
static void read_ptx_parameters(struct word open, struct module_entry *entry)
{
    enum { MOST_ELEMENTS = 1 << 24 };
    struct module_parameter parameter = {0};
    *entry = (struct module_entry){0};
    for (struct word word = open; word_is(open, "(") && word.length > 0; word = next_word(word)) {
        const char *at = word.start;
        if (*at == '.' && word.length > 2 && strchr("bfsu", at[1]) && isdigit((unsigned char)at[2])) {
            parameter = (struct module_parameter){strtoul(at + 2, NULL, 10) / 8, at[1]};
        } else if (*at == '[') {
            const long count = strtol(next_word(word).start, NULL, 0);
            parameter =
                (struct module_parameter){parameter.size * (size_t)smaller(count, MOST_ELEMENTS), 'b'};
        } else if (*at == ',' || (*at == ')' && parameter.kind)) {
            note_parameter(entry, entry->count, parameter);
        }
        if (*at == ')')
            break;
    }
}

/* Takes away what editors add, and the NUL that a compiler counts among the bytes. */
static void clean_text(struct text *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t kept = 0;
    for (size_t at = strncmp(text->data, mark, strlen(mark)) == 0 ? strlen(mark) : 0; at < text->length; at++)
        if (text->data[at] != '\r')
            text->data[kept++] = text->data[at];
    while (kept > 0 && text->data[kept - 1] == '\0')
        kept--;
    text_truncate(text, kept);
}

static omk_status read_ptx(struct text *text, struct search *search)
{
    clean_text(text);
    struct word word = next_word((struct word){text->data, 0});
    if (!word_is(word, ".version") || strlen(text->data) != text->length)
        return failure(OMK_INVALID, "is neither PTX, which starts with .version, nor a cubin; make one with "
                                    "nvcc -ptx or -cubin, or take one from a fat binary with cuobjdump");
    int64_t depth = 0;
    bool awaits_body = false;
    for (; word.length > 0; word = next_word(word)) {
        depth += (*word.start == '{') - (*word.start == '}');
        awaits_body = word_is(word, ".entry") || (awaits_body && !strchr("{;", *word.start));
        const struct word name = word_is(word, ".entry") ? next_word(word) : (struct word){0};
        if (name.length > 0 && meet_entry(search, name.start, name.length))
            read_ptx_parameters(next_word(name), search->entry);
    }
    return depth == 0 && !awaits_body ? OMK_OK
                                      : failure(OMK_INVALID, "is cut short: it ends inside a function");
}

/* ---- Cubins ---- */

static bool lies_within(uint64_t offset, uint64_t size, uint64_t total)
{
    return offset <= total && size <= total - offset;
}

static Elf64_Shdr section_at(const struct text *bytes, const Elf64_Ehdr *header, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, bytes->data + header->e_shoff + index * sizeof section, sizeof section);
    return section;
}

/* Sections of NVIDIA's own types may stand for memory alone, and have no bytes in the file. */
static bool is_whole(const struct text *bytes, const Elf64_Ehdr *header)
{
    bool fits = header->e_shentsize == sizeof(Elf64_Shdr) && header->e_shstrndx < header->e_shnum &&
                lies_within(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), bytes->length) &&
                lies_within(header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), bytes->length);
    for (size_t i = 0; fits && i < header->e_shnum; i++) {
        const Elf64_Shdr section = section_at(bytes, header, i);
        const bool has_bytes = section.sh_type != SHT_NOBITS && section.sh_type <= SHT_LOPROC;
        fits = (!has_bytes && i != header->e_shstrndx) ||
               lies_within(section.sh_offset, section.sh_size, bytes->length);
    }
    return fits;
}

/* A record has a format, an attribute and two more bytes, which in one format count the bytes that follow. */
static void read_cubin_parameters(const char *records, size_t size, struct module_entry *entry)
{
    enum { SIZED = 4, PARAMETER = 0x17, SIZE_SHIFT = 18 };
    struct head {
        uint8_t format, attribute;
        uint16_t size;
    } head;
    struct parameter_record {
        uint32_t unused;
        uint16_t index, offset;
        uint32_t flags_and_size;
    } record;
    for (size_t at = 0; lies_within(at, sizeof head, size); at += head.format == SIZED ? head.size : 0) {
        memcpy(&head, records + at, sizeof head);
        at += sizeof head;
        if (head.format != SIZED || head.attribute != PARAMETER || !lies_within(at, sizeof record, size))
            continue;
        memcpy(&record, records + at, sizeof record);
        note_parameter(entry, record.index,
                       (struct module_parameter){record.flags_and_size >> SIZE_SHIFT, 'b'});
    }
}

/* Each entry has a section .nv.info.NAME. */
static omk_status read_cubin(const struct text *bytes, struct search *search)
{
    static const char prefix[] = ".nv.info.";
    Elf64_Ehdr header = {0};
    memcpy(&header, bytes->data, (size_t)smaller((int64_t)bytes->length, sizeof header));
    if (bytes->length >= sizeof header &&
        (header.e_machine != EM_CUDA || header.e_ident[EI_CLASS] != ELFCLASS64))
        return failure(OMK_INVALID, "is an ELF file, but no 64-bit cubin");
    if (!is_whole(bytes, &header))
        return failure(OMK_INVALID, "is cut short or damaged: its tables do not fit in its %zu bytes",
                       bytes->length);
    const Elf64_Shdr names = section_at(bytes, &header, header.e_shstrndx);
    for (size_t i = 0; i < header.e_shnum; i++) {
        const Elf64_Shdr section = section_at(bytes, &header, i);
        const char *name =
            section.sh_name < names.sh_size ? bytes->data + names.sh_offset + section.sh_name : "";
        if (section.sh_type == SHT_LOPROC && strncmp(name, prefix, strlen(prefix)) == 0 &&
            meet_entry(search, name + strlen(prefix), strlen(name) - strlen(prefix)))
            read_cubin_parameters(bytes->data + section.sh_offset, section.sh_size, search->entry);
    }
    return OMK_OK;
}

omk_status module_read(struct text *bytes, const char *name, struct module_entry *entry)
{
    *entry = (struct module_entry){0};
    if (bytes->length == 0)
        return failure(OMK_INVALID, "is empty; it should be PTX or a cubin");
    struct search search = {.name = name, .entry = entry};
    omk_status status =
        strncmp(bytes->data, ELFMAG, SELFMAG) == 0 ? read_cubin(bytes, &search) : read_ptx(bytes, &search);
    if (status == OMK_OK && !search.is_found)
        status = failure(OMK_INVALID, "has no entry '%.200s'; its entries: %s", name,
                         search.others.length > 0 ? search.others.data : "none");
    text_free(&search.others);
    return status;
}
