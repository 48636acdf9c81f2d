#include "common/emulator/exec/tests/forms.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/emulator/ir/floats.h"

const char FORMS_HEADER[] = ".version 8.4\n.target sm_90\n.address_size 64\n";

// `pattern` has alternatives in braces. `signature` has a letter for the result d and for each of
// the inputs a, b, c and e: t, m and s for the opcode's first, second and last type, w for the
// first doubled, u and U for 32 and 64 bits, n for a bit count, l for a lane, k for a key that
// lanes share, p for a predicate. In `body`, # is the opcode, ~ the type of d and ^ its bit type.
typedef struct {
  const char *pattern, *signature, *body;
} FormFamily;

#define INTEGERS "{u16,u32,u64,s16,s32,s64}"
#define ALL_INTEGERS "{u8,u16,u32,u64,s8,s16,s32,s64}"
#define BITS "{b16,b32,b64}"
#define ROUNDING "{rn,rz,rm,rp}"
#define INTEGER_ROUNDING "{rni,rzi,rmi,rpi}"
#define HALVES "{f16,f16x2}"
#define BRAIN_HALVES "{bf16,bf16x2}"
#define FLOAT_COMPARISONS "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}"
#define CARRY_IN "add.cc.u32 x, e, 0x80000000; "
#define CARRY_OUT " addc.u32 x, 0, 0; cvt.~.u32 y, x; mad.lo.~ d, d, 3, y;"
#define BOTH_PREDICATES " selp.u32 d, 1, 0, p; @q add.u32 d, d, 2;"
#define HALF_MASK "and.b32 x, lane, 16; shl.b32 x, 0xFFFF, x; "

static const FormFamily families[] = {
    {"{add,sub,div,rem,min,max,mul.lo,mul.hi}." INTEGERS, "ttt", NULL},
    {"{add.sat,sub.sat,min.relu,max.relu}.s32", "ttt", NULL},
    {"{add,min,max}.{u16x2,s16x2}", "ttt", NULL},
    {"{min,max}.relu.s16x2", "ttt", NULL},
    {"{mad.lo,mad.hi,sad}." INTEGERS, "tttt", NULL},
    {"{mad,mad24}.hi.sat.s32", "tttt", NULL},
    {"mul.wide.{u16,u32,s16,s32}", "wtt", NULL},
    {"mad.wide.{u16,u32,s16,s32}", "wttw", NULL},
    {"mul24.{lo,hi}.{u32,s32}", "ttt", NULL},
    {"mad24.{lo,hi}.{u32,s32}", "tttt", NULL},
    {"{abs,neg}.{s16,s32,s64}", "tt", NULL},
    {"{vabsdiff2,vabsdiff4}.{u32.u32.u32,s32.s32.s32,u32.s32.u32}{,.add}", "uuuu", NULL},
    {"{dp4a,dp2a.lo,dp2a.hi}.{u32,s32}.{u32,s32}", "uuuu", NULL},
    {"{add,addc,sub,subc}.cc.{u32,s32,u64,s64}/carry", "ttttu", CARRY_IN "# d, a, b;" CARRY_OUT},
    {"{mad,madc}.{lo,hi}.cc.{u32,s32,u64,s64}/carry", "ttttu", CARRY_IN "# d, a, b, c;" CARRY_OUT},
    {"subc.{u32,u64}/borrow", "ttttt", "sub.cc.~ y, c, e; # d, a, b;"},

    {"{and,or,xor}.{pred,b16,b32,b64}", "ttt", NULL},
    {"{not,mov}.{pred,b16,b32,b64}", "tt", NULL},
    {"cnot." BITS, "tt", NULL},
    {"lop3.b32/majority", "tttt", "# d, a, b, c, 0xE8;"},
    {"lop3.b32/select", "tttt", "# d, a, b, c, ((0xF0 & 0xCC) | (0x0F & 0xAA));"},
    {"{shl,shr}." BITS, "ttn", NULL},
    {"shr." INTEGERS, "ttn", NULL},
    {"shf.{l,r}.{clamp,wrap}.b32", "tttn", NULL},
    {"{popc,clz}.{b32,b64}", "ut", NULL},
    {"brev.{b32,b64}", "tt", NULL},
    {"bfind{,.shiftamt}.{u32,u64,s32,s64}", "ut", NULL},
    {"fns.b32/near", "ttll", "sub.s32 x, c, 16; # d, a, b, x;"},
    {"bfe.{u32,u64,s32,s64}/byte", "ttnn", "and.b32 b, b, 255; and.b32 c, c, 255; # d, a, b, c;"},
    {"bfi.{b32,b64}/byte", "tttnn", "and.b32 c, c, 255; and.b32 e, e, 255; # d, a, b, c, e;"},
    {"bfi.{b32,b64}/fixed", "ttt", "# d, a, b, 21, 19;"},
    {"bmsk.{clamp,wrap}.b32", "tnn", NULL},
    {"szext.{clamp,wrap}.{u32,s32}", "ttn", NULL},
    {"prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "tttt", NULL},
    {"mov.b32/halves", "tt", ".reg .b16 h<2>; # {h0, h1}, a; # d, {h1, h0};"},
    {"mov.b32/bytes", "tt", ".reg .b8 h<4>; # {h0, h1, h2, h3}, a; # d, {h2, h0, h3, h1};"},
    {"mov.b64/words", "tt", ".reg .b32 h<2>; # {h0, h1}, a; # d, {h1, h0};"},
    {"mov.b64/halves", "tt", ".reg .b16 h<4>; # {h0, h1, h2, h3}, a; # d, {h2, h0, h3, h1};"},

    {"{add,sub,mul}{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f32", "ttt", NULL},
    {"{add,sub,mul}{,.rn,.rz,.rm,.rp}.f64", "ttt", NULL},
    {"{add,sub,mul}{,.ftz}{,.sat}." HALVES, "ttt", NULL},
    {"{add,sub,mul}.rn." BRAIN_HALVES, "ttt", NULL},
    {"{fma,mad}." ROUNDING "{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}", "tttt", NULL},
    {"fma.rn{,.ftz}{,.sat,.relu}." HALVES, "tttt", NULL},
    {"fma.rn{,.relu}." BRAIN_HALVES, "tttt", NULL},
    {"div." ROUNDING "{.f32,.ftz.f32,.f64}", "ttt", NULL},
    {"{rcp,sqrt}." ROUNDING "{.f32,.ftz.f32,.f64}", "tt", NULL},
    {"{abs,neg}{,.ftz}.{f32,f16,f16x2}", "tt", NULL},
    {"{abs,neg}.{f64,bf16,bf16x2}", "tt", NULL},
    {"copysign.{f32,f64}", "ttt", NULL},
    {"{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.{f32,f16,f16x2}", "ttt", NULL},
    {"{min,max}{,.NaN}{,.xorsign.abs}." BRAIN_HALVES, "ttt", NULL},
    {"{min,max}.f64", "ttt", NULL},
    {"testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}", "pt", NULL},
    {"div.{approx,full}{,.ftz}.f32", "ttt", NULL},
    {"{rcp,sqrt,rsqrt,sin,cos,lg2,ex2}.approx{,.ftz}.f32", "tt", NULL},
    {"{rcp.approx.ftz,rsqrt.approx.ftz,rsqrt.approx}.f64", "tt", NULL},
    {"tanh.approx.{f32,f16,f16x2,bf16,bf16x2}", "tt", NULL},
    {"ex2.approx{.f16,.f16x2,.ftz.bf16,.ftz.bf16x2}", "tt", NULL},

    {"setp.{eq,ne,lt,le,gt,ge}." INTEGERS, "ptt", NULL},
    {"setp.{lo,ls,hi,hs}.{u16,u32,u64}", "ptt", NULL},
    {"setp.{eq,ne}." BITS, "ptt", NULL},
    {"setp." FLOAT_COMPARISONS "{.f32,.ftz.f32,.f64,.f16,.ftz.f16,.bf16}", "ptt", NULL},
    {"setp.{lt,neu}.{f32,f16x2,bf16x2}/pair", "utt", "# p|q, a, b;" BOTH_PREDICATES},
    {"setp.le.{and,or,xor}.{s32,f32,f16x2}/pair", "uttp", "# p|q, a, b, !c;" BOTH_PREDICATES},
    {"set.{eq,lt,ge}.{u32,s32,f32,f16,bf16}.{u16,s32,u64,f32,f64}", "tss", NULL},
    {"set.{eq,ltu}.{f16,u16,s32}.f16", "tss", NULL},
    {"set.{eq,ltu}{,.ftz}.{f16x2,u32}.f16x2", "tss", NULL},
    {"set.{eq,ltu}.{bf16x2,u32}.bf16x2", "tss", NULL},
    {"set.gt.{and,or,xor}.{u32,f32}.{s32,f32}", "tssp", NULL},
    {"selp.{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}", "tttp", NULL},
    {"slct.{b16,u32,s64,f32,f64}.{s32,f32}", "ttts", NULL},
    {"slct.ftz.b32.f32", "ttts", NULL},

    {"cvt." ALL_INTEGERS "." ALL_INTEGERS, "ts", NULL},
    {"cvt." ALL_INTEGERS "." ALL_INTEGERS "/wide", "UU", "# d, a;"},
    {"cvt.sat.{u8,s8}.{u16,u32,u64,s16,s32,s64}", "ts", NULL},
    {"cvt.sat.{u16,s16}.{u32,u64,s32,s64}", "ts", NULL},
    {"cvt.sat.{u8.s8,s8.u8,u16.s16,s16.u16,u32.s32,s32.u32,u64.s64,s64.u64,u64.s8}", "ts", NULL},
    {"cvt.sat.{u32,s32}.{u64,s64}", "ts", NULL},
    {"cvt." ROUNDING ".{f16,f32,f64}." ALL_INTEGERS, "ts", NULL},
    {"cvt." ROUNDING ".bf16." INTEGERS, "ts", NULL},
    {"cvt.rn.sat.{f16,f32,f64}.s32", "ts", NULL},
    {"cvt." INTEGER_ROUNDING "." ALL_INTEGERS ".{f16,f32,f64}", "ts", NULL},
    {"cvt." INTEGER_ROUNDING "." INTEGERS ".bf16", "ts", NULL},
    {"cvt." INTEGER_ROUNDING ".ftz{,.sat}.{s32,u64}.f32", "ts", NULL},
    {"cvt." INTEGER_ROUNDING "{.f16.f16,.bf16.bf16,.f32.f32,.ftz.f32.f32,.sat.f32.f32,.f64.f64}",
     "ts", NULL},
    {"cvt." ROUNDING "{,.ftz}{,.sat}.{f16.f32,f32.f64}", "ts", NULL},
    {"cvt." ROUNDING ".{f16.f64,bf16.f32,bf16.f64,bf16.f16,f16.bf16}", "ts", NULL},
    {"cvt{,.ftz}{,.sat}.{f32.f16,f64.f32}", "ts", NULL},
    {"cvt.{f64.f16,f32.bf16,f64.bf16,ftz.f32.f32,sat.f32.f32,ftz.sat.f32.f32,sat.f64.f64,sat.f16."
     "f16}",
     "ts", NULL},
    {"cvt.{rn,rz}{.relu,.satfinite,.relu.satfinite}.{f16,bf16}.f32", "ts", NULL},
    {"cvt.{rn,rz}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32", "tss", NULL},
    {"cvt.{rna,rna.satfinite,rn,rz,rn.relu}.tf32.f32", "ts", NULL},
    {"cvt.pack.sat.{u16,s16}.s32", "umm", NULL},
    {"cvt.pack.sat.{u8,s8}.s32.b32", "ummu", NULL},

    {"ld.global.{u8,s8,u16,s16,u32,s32,b8,b16,b32}/wide", "UU", "# d, [in];"},
    {"ld.global.v2.{s8,u16,s32}/second", "uU", "# {x, d}, [in];"},
    {"st.global.{u8,u16,u32}/part", "UUU",
     "st.global.u64 [out], a; # [out+4], b; ld.global.u64 d, [out];"},
#define ATOMICS                                                                                    \
  "{and.b32,and.b64,or.b32,or.b64,xor.b32,xor.b64,exch.b32,exch.b64,add.u32,add.s32,add.u64,"      \
  "inc.u32,dec.u32,min.u32,min.s32,min.u64,min.s64,max.u32,max.s32,max.u64,max.s64,add.f32,add."   \
  "f64,"                                                                                           \
  "add.noftz.f16,add.noftz.f16x2,add.noftz.bf16,add.noftz.bf16x2}"
    {"atom.global." ATOMICS "/new", "ttt",
     "st.global.^ [out], a; # y, [out], b; ld.global.^ d, [out];"},
    {"atom.shared." ATOMICS "/new", "ttt",
     "st.shared.^ [cell], a; # y, [cell], b; ld.shared.^ d, [cell];"},
    {"atom.{add.u32,min.s64,exch.b32,add.noftz.f16}/old", "ttt", "st.^ [out], a; # d, [out], b;"},
    {"red.global.{add.u64,max.s32,inc.u32,add.f32}/new", "ttt",
     "st.global.^ [out], a; # [out], b; ld.global.^ d, [out];"},
    {"atom.global.cas." BITS "/new", "tttt",
     "st.global.^ [out], a; # y, [out], b, c; ld.global.^ d, [out];"},

    {"atom.global.add.v2.f32/new", "UUuu",
     "st.global.u64 [out], a; # {x, lane}, [out], {b, c}; ld.global.u64 d, [out];"},
    {"elect.sync/halves", "uu", HALF_MASK "# d|p, x; @p not.b32 d, d;"},
    {"shfl.sync.{up,down,bfly,idx}.b32/any", "uunu", "# d|p, a, b, c, -1; @p not.b32 d, d;"},
    {"vote.sync.{all,any,uni}.pred/halves", "pk", HALF_MASK "setp.ne.u32 p, a, 0; # d, p, x;"},
    {"vote.sync.ballot.b32/halves", "up", HALF_MASK "# d, !a, x;"},
    {"match.any.sync.b32/halves", "uk", HALF_MASK "# d, a, x;"},
    {"match.any.sync.b64/whole", "ut", "# d, a, -1;"},
    {"match.all.sync.b32/halves", "uk", HALF_MASK "# d|p, a, x; @p xor.b32 d, d, 5;"},
    {"redux.sync.{add,min,max}.{u32,s32}/halves", "tt", HALF_MASK "# d, a, x;"},
    {"redux.sync.{and,or,xor}.b32/whole", "tt", "# d, a, -1;"},
    {"bar.red.popc.u32/block", "up", "# d, 1, a;"},
    {"bar.red.{and,or}.pred/block", "pk", "setp.ne.u32 p, a, 0; # d, 0, 256, p;"},
    {"mov.u32/lane_masks", "uu",
     "# d, %lanemask_lt; # x, %lanemask_ge; mad.lo.u32 d, d, 3, x; "
     "# x, %lanemask_eq; mad.lo.u32 d, d, 3, x; # x, %lanemask_le; mad.lo.u32 d, d, 3, x; # x, "
     "%lanemask_gt; mad.lo.u32 d, d, 3, x;"},
};

static char *opcode_of(const char *name) {
  return format_string("%.*s", (int)strcspn(name, "/"), name);
}

static PtxType type_for(char letter, const Opcode *opcode) {
  switch (letter) {
  case 't': return opcode->types[0];
  case 'w': return opcode->types[0] + 1;
  case 'm': return opcode->types[1];
  case 's': return opcode->types[opcode->type_count - 1];
  case 'p': return TYPE_PRED;
  case 'U': return TYPE_U64;
  default: return TYPE_U32;
  }
}

static Form make_form(const FormFamily *family, const char *name) {
  char *text = opcode_of(name);
  Opcode opcode = opcode_split(text);
  Form form = {.name = copy_string(name),
               .body = family->body,
               .signature = family->signature,
               .result = type_for(family->signature[0], &opcode),
               .is_approximate = strstr(name, ".approx") || strstr(name, ".full")};
  for (const char *letter = family->signature + 1; *letter; letter++)
    form.inputs[form.input_count++] = type_for(*letter, &opcode);
  free(text);
  return form;
}

static void expand(const FormFamily *family, const char *pattern, Form **forms, size_t *count) {
  const char *open = strchr(pattern, '{');
  if (!open) {
    *APPEND(*forms, *count) = make_form(family, pattern);
    return;
  }
  const char *close = strchr(open, '}');
  for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1) {
    char *chosen = format_string("%.*s%.*s%s", (int)(open - pattern), pattern,
                                 (int)strcspn(choice, ",}"), choice, close + 1);
    expand(family, chosen, forms, count);
    free(chosen);
  }
}

Form *forms_create(size_t *count) {
  Form *forms = NULL;
  *count = 0;
  for (size_t i = 0; i < COUNT_OF(families); i++)
    expand(&families[i], families[i].pattern, &forms, count);
  return forms;
}

void forms_free(Form *forms, size_t count) {
  for (size_t i = 0; i < count; i++) free(forms[i].name);
  free(forms);
}

static unsigned register_bits(PtxType type) { return type_bits(type) < 16 ? 16 : type_bits(type); }

static void write_body(const Form *form, Text *ptx) {
  static const char *const plain_bodies[] = {"", "# d, a;", "# d, a, b;", "# d, a, b, c;"};
  char *opcode = opcode_of(form->name);
  for (const char *at = form->body ? form->body : plain_bodies[form->input_count]; *at; at++) {
    if (*at == '#')
      text_append(ptx, "%s", opcode);
    else if (*at == '~')
      text_append(ptx, "%s", ptx_types[form->result].name);
    else if (*at == '^')
      text_append(ptx, "b%u", type_bits(form->result));
    else
      text_append_bytes(ptx, at, 1);
  }
  free(opcode);
}

void form_write_kernel(const Form *form, size_t number, Text *ptx) {
  text_append(
      ptx,
      ".entry form_%zu(.param .u64 inputs, .param .u64 results) { "
      ".reg .u64 in, out; .reg .b32 x, lane, cell; .reg .pred p, q; .shared .u64 cells[%d]; "
      "mov.u32 lane, %%tid.x; mov.u32 cell, cells; mad.lo.u32 cell, lane, 8, cell; "
      "mov.u32 x, %%ctaid.x; mad.lo.u32 x, x, %d, lane; "
      "ld.param.u64 in, [inputs]; mad.wide.u32 in, x, %d, in; "
      "ld.param.u64 out, [results]; mad.wide.u32 out, x, 8, out; ",
      number, FORM_BLOCK_THREADS, FORM_BLOCK_THREADS, 8 * FORM_INPUTS);
  for (size_t i = 0; i < form->input_count; i++) {
    char name = "abce"[i];
    unsigned bits = register_bits(form->inputs[i]);
    if (form->inputs[i] == TYPE_PRED)
      text_append(ptx, ".reg .pred %c; ld.global.u32 x, [in+%zu]; setp.ne.u32 %c, x, 0; ", name,
                  8 * i, name);
    else
      text_append(ptx, ".reg .b%u %c; ld.global.b%u %c, [in+%zu]; ", bits, name, bits, name, 8 * i);
  }
  unsigned bits = register_bits(form->result);
  if (form->result == TYPE_PRED)
    text_append(ptx, ".reg .pred d; ");
  else
    text_append(ptx, ".reg .b%u d, y; ", bits);
  write_body(form, ptx);
  if (form->result == TYPE_PRED)
    text_append(ptx, " selp.u32 x, 1, 0, d; st.global.u32 [out], x; }\n");
  else
    text_append(ptx, " st.global.b%u [out], d; }\n", bits);
}

// PTX does not say which NaN a result is, so where hardware keeps a payload any NaN will do.
uint64_t form_comparable(const Form *form, uint64_t result) {
  bool has_payload = form->result == TYPE_F64 || starts_with(form->name, "cvt.");
  return has_payload && type_is_float(form->result) && !ptx_types[form->result].half &&
                 isnan(float_decode(form->result, result))
             ? UINT64_MAX
             : result;
}

void form_summarize(const Form *form, const uint64_t *results, Text *line) {
  text_append(line, "%s", form->name);
  uint64_t digest = 0;
  for (size_t i = 0; i < (form->is_approximate ? APPROXIMATE_CASES : FORM_CASES); i++) {
    if (form->is_approximate) text_append(line, " %" PRIx64, results[i]);
    digest = (digest ^ form_comparable(form, results[i])) * 0x9E3779B97F4A7C15 + i;
    digest ^= digest >> 32;
  }
  if (!form->is_approximate) text_append(line, " %08" PRIx32, (uint32_t)digest);
}
