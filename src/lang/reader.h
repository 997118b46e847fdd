/* What lies behind source.h and signature.h, and the steps that make a signature. */
#ifndef LANG_READER_H
#define LANG_READER_H

#include "lang/parser.h"
#include "lang/preprocess.h"
#include "lang/signature.h"

struct source {
    struct arena arena;
    struct preprocessed preprocessed;
    const struct scope *scope; /* for its names; the types in it take omk_real_t as double */
};

/* What signature_read allocates. */
struct reading {
    struct signature signature; /* first, so that its address is that of the whole */
    struct arena arena;
    const struct source *source;
    const struct scope *scope;
    struct parameter parameters[OMK_MAX_ARGUMENTS];
    struct declarator declarators[OMK_MAX_ARGUMENTS];
    const struct c_type *elements[OMK_MAX_ARGUMENTS]; /* the number or struct type of each parameter */
};

/* signature.c: the definition, or a failure that lists the functions that there are. */
const struct symbol *find_function(struct arena *arena, const struct source *source,
                                   const struct scope *scope, const char *name);

/* members.c: fills in the parameter's members. */
void list_members(struct arena *arena, const struct c_type *type, const struct token *where,
                  struct parameter *parameter);

/* pointer_use.c: the first use of a pointer in a body that could reach past its first element, or NULL. */
const struct token *find_wide_use(const struct parser *parser, const struct token *body,
                                  const struct token *pointer);
/* Whether the statement that starts here declares something. */
bool starts_declaration(const struct parser *parser, const struct token *first);

/* group.c. The first starts at OMK_GROUP, and fills in the rank, the shape and the size. */
void read_group(struct parser *parser, struct group *group);
bool has_collectives(const struct token *finished);
void check_item_loops(const struct parser *parser, const struct symbol *function);

/* conclusions.c: fills in the signature's conclusions. */
void draw_conclusions(struct reading *reading, const struct symbol *function);

#endif
