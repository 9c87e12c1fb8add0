/* The keywords about a value's type, identity, magnitude and size. */
#include <float.h>
#include <math.h>

#include "judge/schema/model.h"
#include "json/canonical.h"

static enum schema_verdict require(const struct visit *visit, const struct clause *clause,
                                   bool holds)
{
    return holds ? SCHEMA_VALID : visit_fail(visit, clause);
}

/* An object stands only for a block of base64, which was a string if nothing more is asked. */
static bool stands_for_any_string(const struct visit *visit, const struct clause *clause)
{
    bool (*is_stand_in)(const struct wire *) = visit->validation->report->is_stand_in;
    const struct wire *source = clause->owner->source;

    return clause->types & TYPE_STRING && visit->value->type == WIRE_OBJECT && is_stand_in &&
           is_stand_in(visit->value) && visit_spend(visit, source->count) &&
           !wire_get(source, "pattern") && !wire_get(source, "minLength") &&
           !wire_get(source, "maxLength");
}

enum schema_verdict check_type(const struct visit *visit, const struct clause *clause)
{
    if (clause->types & value_types(visit->value) || stands_for_any_string(visit, clause))
        return SCHEMA_VALID;

    /* Validators disagree about OpenAPI's `nullable`, which neither dialect has. */
    const struct wire *source = clause->owner->source;

    if (visit->value->type == WIRE_NULL && visit_spend(visit, source->count) &&
        wire_type_of(wire_get(source, "nullable")) == WIRE_TRUE)
        return visit_doubt(visit, clause, "forbids null, which OpenAPI's \"nullable\" allows");

    return visit_fail(visit, clause);
}

enum schema_verdict check_among(const struct visit *visit, const struct clause *clause)
{
    struct buffer *canonical = &visit->validation->schema->canonical;

    if (!visit_spend(visit, visit->value->extent + visit->value->size / 16))
        return SCHEMA_UNDECIDED;

    buffer_clear(canonical);
    canonical_write(canonical, visit->value);
    return require(visit, clause, table_find(clause->index, buffer_bytes(canonical)));
}

static double number_of(const struct visit *visit)
{
    double number = NAN;

    wire_real(visit->value, &number);
    return number;
}

/* Decimal fractions are not exact in binary, so 0.3 / 0.1 is allowed its rounding error. */
enum schema_verdict check_multiple_of(const struct visit *visit, const struct clause *clause)
{
    double number = number_of(visit);
    double quotient = number / clause->number;

    if (clause->number == floor(clause->number) || isinf(quotient))
        return require(visit, clause, fmod(number, clause->number) == 0);

    return require(visit, clause,
                   fabs(quotient - round(quotient)) <= 4 * DBL_EPSILON * fabs(quotient));
}

enum schema_verdict check_minimum(const struct visit *visit, const struct clause *clause)
{
    return require(visit, clause, number_of(visit) >= clause->number);
}

enum schema_verdict check_maximum(const struct visit *visit, const struct clause *clause)
{
    return require(visit, clause, number_of(visit) <= clause->number);
}

enum schema_verdict check_exclusive_minimum(const struct visit *visit, const struct clause *clause)
{
    return require(visit, clause, number_of(visit) > clause->number);
}

enum schema_verdict check_exclusive_maximum(const struct visit *visit, const struct clause *clause)
{
    return require(visit, clause, number_of(visit) < clause->number);
}

/* Elements, members, or the code points of a string. */
static double size_of(const struct visit *visit)
{
    if (visit->value->type != WIRE_STRING)
        return visit->value->count;

    struct bytes text = visit_text(visit, visit->value);
    size_t count = 0;

    for (size_t index = 0; index < text.size; index++)
        count += ((unsigned char)text.data[index] & 0xC0) != 0x80;

    return (double)count;
}

enum schema_verdict check_min_size(const struct visit *visit, const struct clause *clause)
{
    return require(visit, clause, size_of(visit) >= clause->number);
}

enum schema_verdict check_max_size(const struct visit *visit, const struct clause *clause)
{
    return require(visit, clause, size_of(visit) <= clause->number);
}

enum schema_verdict check_pattern(const struct visit *visit, const struct clause *clause)
{
    enum schema_verdict verdict =
        expression_test(visit, clause, clause->expression, visit_text(visit, visit->value));

    return verdict == SCHEMA_INVALID ? visit_fail(visit, clause) : verdict;
}
