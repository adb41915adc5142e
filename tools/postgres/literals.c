/* Beside a column, SQL gives a literal that column's type, so 'A0EE...' equals a uuid in lower
 * case. A sketch does not know the type of its column. So a literal is text, and is refused where
 * another type would make it another key. That happens as it is read, and so is the same in every
 * plan. */
#include "literals.h"

#include <sys/socket.h>
#include <utils/builtins.h>
#include <utils/inet.h>
#include <utils/lsyscache.h>

#include "keys.h"

static bool is_other_bytea(const char* literal) {
  const char* const escape = strchr(literal, '\\');
  return escape != NULL && escape[1] != '\0' &&
         strchr(escape == literal ? "x\\0123" : "\\0123", escape[1]) != NULL;
}

static bool is_other_uuid(const char* literal) {
  const size_t size = strlen(literal);
  size_t digits = 0;
  for (size_t i = 0; i < size; ++i) digits += isxdigit((unsigned char)literal[i]) ? 1 : 0;
  if (digits != 32 || strspn(literal, "0123456789abcdefABCDEF-{}") != size) return false;
  return size != UUID_TEXT_SIZE || strspn(literal, "0123456789abcdef-") != size ||
         literal[8] != '-' || literal[13] != '-' || literal[18] != '-' || literal[23] != '-';
}

static bool is_other_inet(const char* literal) {
  const bool is_ipv6 = strchr(literal, ':') != NULL;
  unsigned char address[16];
  if ((!is_ipv6 && strchr(literal, '.') == strrchr(literal, '.')) ||
      pg_inet_net_pton(is_ipv6 ? PGSQL_AF_INET6 : PGSQL_AF_INET, literal, address, (size_t)-1) < 0)
    return false;
  const Datum value = DirectFunctionCall1(inet_in, CStringGetDatum(literal));
  return strcmp(DatumGetCString(DirectFunctionCall1(inet_out, value)), literal) != 0;
}

static const char* other_type(const char* literal) {
  if (literal[0] != '\0' && literal[strlen(literal) - 1] == ' ') return "bpchar";
  if (is_other_bytea(literal)) return "bytea";
  if (is_other_uuid(literal)) return "uuid";
  return is_other_inet(literal) ? "inet" : NULL;
}

PG_FUNCTION_INFO_V1(sketch_literal_in);
Datum sketch_literal_in(PG_FUNCTION_ARGS) {
  const char* const literal = PG_GETARG_CSTRING(0);
  const char* const type = other_type(literal);
  if (type != NULL) {
    errsave(fcinfo->context, errcode(ERRCODE_INDETERMINATE_DATATYPE),
            errmsg("\"%s\" is one key as text and another as %s", literal, type),
            errhint("Say which, with ::text or ::%s.", type));
  }
  return CStringGetTextDatum(literal);
}

/* Some drivers send every parameter in binary. */
PG_FUNCTION_INFO_V1(sketch_literal_receive);
Datum sketch_literal_receive(PG_FUNCTION_ARGS) {
  const char* const literal = TextDatumGetCString(textrecv(fcinfo));
  return DirectFunctionCall1(sketch_literal_in, CStringGetDatum(literal));
}

bool is_literal_type(Oid type) {
  Oid input = InvalidOid;
  Oid parameter = InvalidOid;
  getTypeInputInfo(type, &input, &parameter);
  FmgrInfo function;
  fmgr_info(input, &function);
  return function.fn_addr == sketch_literal_in;
}
