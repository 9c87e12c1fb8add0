#include "report/template.h"

#include "judge/compare/wording.h"
#include "step/brief.h"

struct piece shortened(struct bytes text, size_t limit)
{
    return (struct piece){PIECE_TEXT, limit, .text = text};
}

struct piece member(const json_t *object, const char *key)
{
    return piece_of_tree(json_object_get(object, key));
}

struct piece counted(size_t count, const char *noun)
{
    return (struct piece){PIECE_COUNT, .text = bytes_of(noun), .integer = (int64_t)count};
}

struct piece lasting(double seconds)
{
    return (struct piece){PIECE_SECONDS, .real = seconds};
}

struct piece listed(const json_t *strings, size_t limit)
{
    return (struct piece){PIECE_LIST, limit, .tree = strings};
}

struct piece written(void (*write)(struct buffer *out, const json_t *tree), const json_t *tree)
{
    return (struct piece){PIECE_WRITTEN, .tree = tree, .write = write};
}

struct piece piece_of_string(const char *string)
{
    return shortened(bytes_of(string), SIZE_MAX);
}

struct piece piece_of_bytes(struct bytes text)
{
    return shortened(text, SIZE_MAX);
}

struct piece piece_of_buffer(const struct buffer *buffer)
{
    return shortened(buffer_bytes(buffer), SIZE_MAX);
}

struct piece piece_of_tree(const json_t *tree)
{
    return json_is_integer(tree) ? piece_of_integer(json_integer_value(tree))
                                 : piece_of_bytes(tree_text(tree));
}

struct piece piece_of_integer(int64_t integer)
{
    return (struct piece){PIECE_INTEGER, .integer = integer};
}

struct piece piece_of_size(size_t size)
{
    return piece_of_integer((int64_t)size);
}

struct piece piece_of_real(double real)
{
    return (struct piece){PIECE_REAL, .real = real};
}

struct piece piece_itself(struct piece piece)
{
    return piece;
}

static void write_piece(struct buffer *out, const struct piece *piece)
{
    switch (piece->kind) {
    case PIECE_TEXT:
        brief_text(out, piece->text, piece->limit);
        break;
    case PIECE_INTEGER:
        buffer_add_integer(out, piece->integer);
        break;
    case PIECE_REAL:
        buffer_printf(out, "%.2f", piece->real);
        break;
    case PIECE_SECONDS:
        brief_seconds(out, piece->real);
        break;
    case PIECE_COUNT:
        brief_count(out, (size_t)piece->integer, piece->text.data);
        break;
    case PIECE_LIST:
        wording_list(out, piece->tree, piece->limit);
        break;
    case PIECE_WRITTEN:
        piece->write(out, piece->tree);
        break;
    case PIECE_END:
        break;
    }
}

void template_write(struct buffer *out, struct filled_pattern filled,
                    void (*escape)(struct buffer *out, struct bytes text))
{
    struct bytes rest = bytes_of(filled.pattern);
    struct buffer text = {0};

    for (const struct piece *piece = filled.pieces; piece->kind != PIECE_END; piece++) {
        buffer_add(out, bytes_cut(&rest, '{'));

        struct bytes slot = bytes_cut(&rest, '}');

        buffer_clear(&text);
        write_piece(&text, piece);
        if (!text.size)
            continue;

        buffer_add(out, bytes_cut(&slot, '%'));
        (escape ? escape : buffer_add)(out, buffer_bytes(&text));
        buffer_add(out, slot);
    }
    buffer_add(out, rest);
    buffer_free(&text);
}

json_t *template_string(struct filled_pattern filled)
{
    struct buffer text = {0};

    template_write(&text, filled, NULL);

    return tree_adopt(&text);
}
