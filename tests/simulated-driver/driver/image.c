/* What a compiler emitted, the source that it came from, and that source compiled for the host. */
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/process.h"
#include "base/sha256.h"
#include "core.h"

extern const char shim_common[];

/* A misaligned access traps, as it does on a GPU. */
static const char host_flags[] =
    "-x c++ -std=c++20 -O1 -w -fpermissive -Wno-narrowing -fPIC -shared -pipe -nostdinc -nostdlib "
    "-fvisibility=hidden -fno-gnu-unique -fno-exceptions -fno-rtti -fno-threadsafe-statics "
    "-fno-stack-protector "
    "-fno-asynchronous-unwind-tables -fno-strict-aliasing -fwrapv -ffp-contract=off "
    "-fsanitize=alignment -fsanitize-undefined-trap-on-error";

static Elf64_Ehdr header_of(const unsigned char *code)
{
    Elf64_Ehdr header;
    memcpy(&header, code, sizeof header);
    return header;
}

static Elf64_Shdr section_of(const unsigned char *code, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, code + header_of(code).e_shoff + index * sizeof section, sizeof section);
    return section;
}

/* A driver is not told the size. Text ends at a NUL, and both compilers end an ELF file with its tables. */
struct image image_at(const void *code)
{
    struct image image = {.code = code, .is_elf = strncmp(code, ELFMAG, SELFMAG) == 0};
    if (image.is_elf) {
        const Elf64_Ehdr header = header_of(code);
        image.size = (size_t)larger((int64_t)(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr)),
                                    (int64_t)(header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr)));
    } else
        image.size = strlen(code);
    return image;
}

const unsigned char *image_section(const struct image *image, const char *name, size_t *size)
{
    const Elf64_Ehdr header = header_of(image->code);
    const char *names = (const char *)image->code + section_of(image->code, header.e_shstrndx).sh_offset;
    for (size_t i = 0; i < header.e_shnum; i++) {
        const Elf64_Shdr section = section_of(image->code, i);
        if (strcmp(names + section.sh_name, name) == 0) {
            *size = section.sh_size;
            return image->code + section.sh_offset;
        }
    }
    *size = 0;
    return NULL;
}

struct kernel *image_add_kernel(struct image *image)
{
    if (image->kernel_count == MAX_KERNELS)
        give_up("the image has too many kernels");
    image->kernels[image->kernel_count].max_threads = 1024;
    return &image->kernels[image->kernel_count++];
}

void kernel_add_parameter(struct kernel *kernel, int size)
{
    if (kernel->parameter_count == MAX_PARAMETERS)
        give_up("a kernel has too many parameters");
    kernel->sizes[kernel->parameter_count++] = size;
}

static struct text path_of(const void *bytes, size_t size, const char *suffix)
{
    struct text path = {0};
    text_printf(&path, "%s/%s%s", settings.folder, sha256(bytes, size).hex, suffix);
    return path;
}

/* Processes share the folder, so a file is written under another name and then renamed. */
static struct text draft_of(const struct text *path)
{
    struct text draft = {0};
    text_printf(&draft, "%s.%d", text_string(path), (int)gettid());
    if (folder_make(settings.folder) != OMK_OK)
        give_up("%s", error_draft());
    return draft;
}

static void publish(struct text *draft, const struct text *path)
{
    if (rename(text_string(draft), text_string(path)) != 0)
        give_up("cannot write %s", text_string(path));
    text_free(draft);
}

void folder_remember(const void *key, size_t size, const char *suffix, const struct text *contents)
{
    struct text path = path_of(key, size, suffix), draft = draft_of(&path);
    if (file_write(text_string(&draft), text_string(contents), contents->length) != OMK_OK)
        give_up("%s", error_draft());
    publish(&draft, &path);
    text_free(&path);
}

bool folder_recall(const void *key, size_t size, const char *suffix, struct text *contents)
{
    struct text path = path_of(key, size, suffix);
    const bool is_known = file_read(text_string(&path), (size_t)1 << 30, contents) == OMK_OK;
    text_free(&path);
    return is_known;
}

static void compile_for_host(const struct text *program, const struct text *library)
{
    struct text source = path_of(program->data, program->length, ".cpp"), draft = draft_of(library);
    struct text output = {0};
    struct command command = {0};
    folder_remember(program->data, program->length, ".cpp", program);
    command_add(&command, "%s", HOST_COMPILER);
    command_add_words(&command, host_flags);
    command_add(&command, "%s", text_string(&source));
    command_add(&command, "-o%s", text_string(&draft));
    if (command_run(&command, settings.folder, &output) != OMK_OK)
        give_up("the host cannot compile %s:\n%s", text_string(&source), text_string(&output));
    publish(&draft, library);
    command_free(&command);
    text_free(&output);
    text_free(&source);
}

void *image_load_on_host(const struct image *image, const char *source)
{
    struct text program = {0};
    text_printf(&program, "/* %s */\n%s%s%s\n", host_flags, shim_common, face.shim, source);
    for (const struct kernel *kernel = image->kernels; kernel < image->kernels + image->kernel_count;
         kernel++) {
        text_printf(&program, "SIMULATED_KERNEL(%s", kernel->name);
        for (int i = 0; i < kernel->parameter_count; i++)
            text_printf(&program, ", %d", i);
        text_add(&program, ")\n");
    }
    struct text path = path_of(program.data, program.length, ".so");
    if (access(text_string(&path), R_OK) != 0)
        compile_for_host(&program, &path);
    void *library = dlopen(text_string(&path), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        give_up("%s", dlerror());
    text_free(&program);
    text_free(&path);
    return library;
}
