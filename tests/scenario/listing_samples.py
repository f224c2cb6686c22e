"""A small listing of each dialect, with what a reader should find in it."""

PERF_STDIO2 = """\
Samples: 2K of event 'cycles:u', 4000 Hz, Event count (approx.): 1500000000, [percent: local period]
tally(int const*, long)() /srv/shop/till
Percent

            Disassembly of section .text:

            0000000000001140 <main+0x40>:
            for (long i = 0; i < n; i++)
  0.50        xor      eax,eax
            ↓ jmp      10
            int carry;
 12.25   8:   add      eax,DWORD PTR [rdi]
 80.00        add      rdi,0x4
  7.00  10:   dec      rsi
            ↑ jns      8
  0.25      → call     tally(int const*, long)+0x7e000010
            ← ret
"""

PERF_STDIO = """\
 Percent         |\tSource code & Disassembly of till for anon group { cycles, branches } \
(40 samples, percent: local period)
------------------------------------------------------------------------------------------
                 : 3    Disassembly of section .text:
                 :
                 : 5    0000000000400600 <tally>:
                 : 7    sum += *next++;
   25.00   10.00 :   400600: ldr     w2, [x0], #4
    0.00    0.00 :   400604: add     w3, w3, w2
   75.00   90.00 :   400608: cbnz    w2, 400600 <tally>
    0.00    0.00 :   40060c: mov     w0, #0x2a                  // #42
    0.00    0.00 :   400610: ret
"""

PERF_TUI = """\
tally  /srv/shop/till [Percent: local period]
Percent│      xor    %eax,%eax                                  ◆
 10.00 │ 2:┌─→add    (%rdi),%eax                                ▒
 85.50 │   │  add    $0x4,%rdi                                  ▒
       │   │  dec    %rsi                                       ▒
  4.50 │   └──jne    2                                          ▒
       │    ← ret                                               ▒
"""

JIT_DISASM = """\
; Assembly listing for method Shop.Till:Tally(int):double (Tier1)
; Emitting BLENDED_CODE for X64 with AVX - Unix
;  V00 arg0         [V00,T00] (  3,  3   )     int  ->  rdi

G_M4711_IG01:        ; bbWeight=1, gcrefRegs=0000 {}, byrefRegs=0000 {}
       mov      rax, 0xD1FFAB1E      ; Shop.Item
       mov      ecx, dword ptr [(reloc)]      ; data for Shop.Till:s_count
       lea      rdx, [reloc @RWD08]
       jmp      rdx
       align    [0 bytes for IG02]
\t\t\t\t\t\t;; size=25 bbWeight=1 PerfScore 5.25
G_M4711_IG02:
       vmulsd   xmm0, xmm0, qword ptr [reloc @RWD00]
       call     [Shop.Till:Round(double):double]
       dec      edi
       jg       SHORT G_M4711_IG02
\t\t\t\t\t\t;; size=18 bbWeight=3.50 PerfScore 24.50
G_M4711_IG03:
       ret
\t\t\t\t\t\t;; size=1 bbWeight=1 PerfScore 1.00
RWD00  \tdq\t3FF4000000000000h\t;         1.25
RWD08  \tdd\tG_M4711_IG02 - G_M4711_IG01
       \tdd\tG_M4711_IG03 - G_M4711_IG01

; Total bytes of code 44, prolog size 0, PerfScore 30.75, instruction count 10, \
allocated bytes for code 44 (MethodHash=0badcafe) for method Shop.Till:Tally(int):double (Tier1)
"""

JIT_DISASM_ARM64 = """\
; Assembly listing for method Shop.Till:Count():int (FullOpts)
; Emitting BLENDED_CODE for generic ARM64 - Unix
G_M12_IG01:  ;; offset=0x0000
            movz    x0, #0xd1ffab1e      // box for Shop.Till:s_total
            movk    x0, #0xd1ffab1e LSL #16
            movk    x0, #0xd1ffab1e LSL #32
G_M12_IG02:  ;; offset=0x000C
            ldr     w1, [x0, #0x08]
            cbz     w1, G_M12_IG02
            ret     lr
; Total bytes of code 24
"""


def _job(runtime, body, size):
    return f"""\
## .NET {runtime}, X64 RyuJIT AVX2
```assembly
; Shop.Bench.Tally()
;         return items.Sum();
;         ^^^^^^^^^^^^^^^^^^^
       sub       rsp,28
M00_L00:
{body}
       call      qword ptr [7FF9{size}C40A8]; Shop.Till.Round(Double, Int32)
       jne       short M00_L00
       ret
; Total bytes of code {size}
```
**Extern method**
Shop.Native.Beep(Int32)

"""


BENCHMARK = (_job("8.0.1", "       add       eax,0FFFFFFF0", 18) +
             _job("9.0.1", "       lea       eax,[rax-10]\n       inc       edx", 20))

MONO_HEAD = """\
Basic block 0 starting at offset 0x0
Method int Shop.Till:Tally (int) emitted at 0x40a01000 to 0x40a01009 (code length 9) [till.exe]
"""

MONO_WINDOWS = MONO_HEAD + """\
/till.o:     file format pe-x86-64
Disassembly of section .text:
0000000000000000 <ill_Tally>:
   0:\t8b c1                \tmov    %ecx,%eax
   2:\t90                   \tnop
   3:\tff c8                \tdec    %eax
   5:\t7f fc                \tjg     3 <ill_Tally+0x3>
   7:\tf3 c3                \trepz retq
   9:\t90                   \tnop
   a:\t90                   \tnop
"""

MONO_MAC = MONO_HEAD + """\
/tmp/.a1B2c3:
(__TEXT,__text) section
ill_Tally:
0000000000000000\tmovl\t%edi, %eax
0000000000000002\tdecl\t%eax
0000000000000004\tjg\t0x2
0000000000000006\tretq
"""

MONO_ALLOCATOR = """\
LOCAL REGALLOC BLOCK 2:
\t1  il_seq_point il: 0x0
\t2  iconst R20 <- [7]
\t3  int_neg R21 <- R20 clobbers: 1
liveness: R20 [2 - 2]
processing:\t3  int_neg R21 <- R20 clobbers: 1
\tassigned dreg %ecx to dest R21
\t3  int_neg %ecx <- %ecx clobbers: 1
processing:\t2  iconst R20 <- [7]
\t2  iconst %ecx <- [7]
processing:\t1  il_seq_point il: 0x0
\t1  il_seq_point il: 0x0
LOCAL REGALLOC BLOCK 3:
\t1  move %eax <- R21
processing:\t1  move %eax <- R21
\t1  move %eax <- %ecx
""" + MONO_HEAD

OBJDUMP = """\
till.o:     file format elf64-x86-64

Disassembly of section .text:

0000000000000000 <tally>:
   0:\t48 b8 88 77 66 55 44 \tmovabs $0x1122334455667788,%rax
   7:\t33 22 11
   a:\te8 00 00 00 00       \tcall   f <tally+0xf>
\t\t\tb: R_X86_64_PLT32\t_ZN4shop5roundEd-0x4
   f:\t75 f9                \tjne    a <tally+0xa>
  11:\tc3                   \tret

Disassembly of section .comment:

0000000000000000 <.comment>:
   0:\t00 47 43             \tadd    %al,0x43(%rdi)
"""

OTOOL = """\
till:
(__TEXT,__text) section
_tally:
0000000100003f00\tsubs\tw0, w0, #0x1
0000000100003f04\tb.ne\t0x100003f00
0000000100003f08\tret
_main:
0000000100003f0c\tadrp\tx0, 0 ; 0x100003000
0000000100003f10\tb\t_tally
"""

GO = """\
TEXT main.tally(SB) /srv/shop/till.go
  till.go:8\t\t0x460000\t\t48ffc8\t\t\tDECQ AX
  till.go:8\t\t0x460003\t\t7ffb\t\t\tJG 0x460000
  till.go:9\t\t0x460005\t\te8f6ffffff\t\tCALL main.round(SB)
  till.go:9\t\t0x46000a\t\tc3\t\t\tRET
"""

ASSEMBLY = """\
\t.text
\t.globl\ttally
\t.type\ttally, @function
tally:
\tleaq\t.LC0(%rip), %rdi
.L2:
#APP
\tlock; incl (%rsi); pause
1:\tdecl\t%ecx
\tjnz\t1b
#NO_APP
\tmulsd\t.LC1(%rip), %xmm0
\tjs\t.L5
\tjne\t.L2
\tret
\t.section\t.text.unlikely
\t.type\ttally.cold, @function
tally.cold:
.L5:
\tcall\tabort@PLT
\t.text
\t.size\ttally, .-tally
\t.set\tcount_up,tally
\t.section\t.rodata
.LC0:
\t.string\t"a  \\"b\\"; # c\\n"
.LC1:
\t.long\t0
\t.long\t1074003968
"""

EXPLORER = """\
shop::tally(int const*, long):
        xor     eax, eax
.L3:
        add     eax, DWORD PTR [rdi]
        dec     rsi
        jne     .L3
        ret
main:                                   # @main
        mov     esi, 4
        jmp     shop::tally(int const*, long)
"""

BARE = """\
        mov     x2, xzr
again:
        ldr     x3, [x0], #8
        subs    x1, x1, #1
        b.ne    again
        ret
"""

PERFASM = """\
 Column 1: cycles (5000 events)
 Column 2: instructions (4000 events)

....[Hottest Region 1]..............................................................
C2, level 4, shop.Till::tally, version 41 (12 bytes)

 40.00%   30.00%  ↗  0x00007f0000001040: add    0x10(%rsi),%eax    ;*iadd {reexecute=0 rethrow=0}
                  │                                                ; - shop.Till::tally@9 (line 12)
 20.50%   10.00%  ╰  0x00007f0000001043: jne    0x00007f0000001040
                     0x00007f0000001045: jmpq   0x00007f0000001000
....................................................................................
 60.50%   40.00%  <total for region 1>

....[Hottest Region 2]..............................................................
C2, level 4, shop.Till::tally, version 41 (3 bytes)

 11.00%   12.00%     0x00007f0000001000: mov    $0xf8001234,%r10d  ;   {metadata(&apos;Till&apos;)}
....................................................................................
 11.00%   12.00%  <total for region 2>
"""

LLDB = """\
till`tally:
->  0x55d0c0de1130 <+0>:  movl   0x2eda(%rip), %eax        ; count
    0x55d0c0de1136 <+6>:  leaq   0xec7(%rip), %rdi         ; "sold"
    0x55d0c0de113d <+13>: callq  0x55d0c0de1030            ; symbol stub for: puts
    0x55d0c0de1142 <+18>: subl   $0x1000, %ebx             ; imm = 0x1000
    0x55d0c0de1148 <+24>: jg     0x55d0c0de1136            ; <+6> at till.c:4:9
    0x55d0c0de114a <+26>: jmp    0x55d0c0de1200            ; round_up at till.c:20
"""

DISASMO = """\
; Method Till:Tally(int):int (FullOpts)
       8D0449               lea      eax, [rcx+2*rcx]
       C3                   ret
; Total bytes of code: 4
"""

EXPLORER_CSHARP = """\
Till:.ctor():this (FullOpts):
       ret

Till:Tally(int):int (FullOpts):
       lea      eax, [rdi+2*rdi]
       ret
"""

JIT_DUMP = """\
****** START compiling Till:Tally(int):int (MethodHash=5a1b2c3d)
Generating: N003 (  1,  1) [000000] ----------- LCL_VAR int V00 arg0
IN0001:        lea      eax, [rdi+2*rdi]
*************** In emitEndCodeGen()
Instructions as they come out of the scheduler

G_M9_IG02:        ; func=00, offs=0x000000, size=0x0003
IN0001: 000000 8D047F               lea      eax, [rdi+2*rdi]
IN0002: 000003 C3                   ret
*************** After end code gen, before unwindEmit()
G_M9_IG02:        ; offs=0x000000, size=0x0003
IN0001: 000000 lea      eax, [rdi+2*rdi]
IN0002: 000003 ret
****** DONE compiling Till:Tally(int):int
"""

SHARPLAB = """\
; Core CLR 9.0.24 on x64

Till.Tally(Int32)
    L0000: xor eax, eax
    L0002: add eax, edx
    L0004: dec edx
    L0006: jne short L0002
    L0008: jmp Till.Round(Int32)
"""

GO_COMPILER = """\
shop.Tally STEXT size=13 args=0x8 locals=0x0
\t0x0000 00000 (till.go:3)\tTEXT\tshop.Tally(SB), ABIInternal, $0-8
\t0x0000 00000 (till.go:3)\tPCDATA\t$3, $1
\t0x0000 00000 (till.go:4)\tADDQ\t$3, BX
\t0x0004 00004 (till.go:4)\tDECQ\tAX
\t0x0007 00007 (till.go:4)\tJNE\t4
\t0x0009 00009 (till.go:6)\tCALL\tshop.Round(SB)
\t0x000e 00014 (till.go:6)\tRET
\t0x0000 48 83 c3 03 48 ff c8 75 fb e8 00 00 00 00 c3     H...H..u.......
\trel 10+4 t=7 shop.Round+0
"""

PPROF = """\
Total: 15s
ROUTINE ======================== main.tally
    12.30s     12.30s (flat, cum) 82.00% of Total
     300ms      300ms     4a0100: ADDQ CX, DX                             ;main.go:9
       12s        12s     4a0103: DECQ CX                                 ;main.tally main.go:10
         .          .     4a0106: JNE 0x4a0100
         .          .     4a0108: RET
"""

HOTSPOT = """\
Compiled method (c2)      88    7       4       shop.Till::tally (12 bytes)
[Verified Entry Point]
  # {method} {0x00007f0010400258} 'tally' '(I)I' in 'shop/Till'
  0x00007f0029470e20:   dec    %esi
  0x00007f0029470e22:   jne    0x00007f0029470e20           ;*ifne {reexecute=0}
                                                            ; - shop.Till::tally@4 (line 3)
  0x00007f0029470e24:   call   0x00007f0029400000           ;*invokestatic round {reexecute=0}
  0x00007f0029470e29:   ret
[/Disassembly]
"""

V8 = """\
--- Optimized code ---
name = tally
compiler = turbofan

Instructions (size = 26)
0x7f0011220040     0  493b65a0             REX.W cmpq rsp,[r13-0x60] (external value (limit))
0x7f0011220044     4  49b841fdd582d9150000 REX.W movq r8,0x15d982d5fd41    \
;; object: 0x15d982d5fd41 <Map[32]>
0x7f001122004e     e  ffc8                 decl rax
0x7f0011220050    10  75fc                 jnz 0x7f001122004e  <+0xe>
0x7f0011220052    12  e8314a4d43           call 0x7f00546f4a88  (Add)    ;; near builtin entry
0x7f0011220057    17  c21000               ret 0x10

Safepoints (entries = 1, byte size = 12)
0x7f0011220057     17  slots (sp->fp): 10000000
"""

MSVC = """\
PUBLIC\t?tally@@YAHH@Z\t\t\t\t\t; tally
CONST\tSEGMENT
$SG4711\tDB\t'sold', 00H
CONST\tENDS
_TEXT\tSEGMENT
n$ = 48
?tally@@YAHH@Z PROC\t\t\t\t\t; tally, COMDAT
; 3    : while (--n) puts("sold");
  00000\t8b 5c 24 30\t mov\t ebx, DWORD PTR n$[rsp]
$LL2@tally:
  00004\t48 8d 0d 00 00
\t00 00\t\t lea\t rcx, OFFSET FLAT:$SG4711
  0000b\te8 00 00 00 00\t call\t puts
  00010\tff cb\t\t dec\t ebx
  00012\t75 f0\t\t jne\t SHORT $LL2@tally
  00014\tc3\t\t ret\t 0
?tally@@YAHH@Z ENDP\t\t\t\t\t; tally
_TEXT\tENDS
"""

VISUAL_STUDIO = """\
till.exe!tally(int):
    while (--n) total++;
00007FF6A1B21000 FF 05 22 26 00 00    inc         dword ptr [total (07FF6A1B23628h)]
00007FF6A1B21006 FF C9                dec         ecx
00007FF6A1B21008 75 F6                jne         tally (07FF6A1B21000h)
00007FF6A1B2100A E9 11 00 00 00       jmp         round_up (07FF6A1B21020h)
"""

# For each sample: its functions, each with its rows as "text" or "text ; comment".
EXPECTED = {
    "LLDB": {"tally": [
        "movl 0x2eda(%rip), %eax ; data for count", 'leaq 0xec7(%rip), %rdi ; "sold"', "callq puts",
        "subl $0x1000, %ebx", "jg L00", "jmp round_up"]},
    "DISASMO": {"Till:Tally(int):int": ["lea eax, [rcx+2*rcx]", "ret"]},
    "EXPLORER_CSHARP": {"Till:.ctor():this": ["ret"],
                        "Till:Tally(int):int": ["lea eax, [rdi+2*rdi]", "ret"]},
    "JIT_DUMP": {"Till:Tally(int):int": ["lea eax, [rdi+2*rdi]", "ret"]},
    "SHARPLAB": {"Till.Tally(Int32)": [
        "xor eax, eax", "add eax, edx", "dec edx", "jne short L00", "jmp Till.Round(Int32)"]},
    "GO_COMPILER": {"shop.Tally": [
        "ADDQ $3, BX", "DECQ AX", "JNE L00", "CALL shop.Round(SB)", "RET"]},
    "PPROF": {"main.tally": ["ADDQ CX, DX", "DECQ CX", "JNE L00", "RET"]},
    "HOTSPOT": {"shop.Till::tally": [
        "dec %esi", "jne L00 ; ifne", "call round ; invokestatic round", "ret"]},
    "V8": {"tally": [
        "cmpq rsp,[r13-0x60] ; external value (limit)", "movq r8,0x15d982d5fd41 ; Map[32]",
        "decl rax", "jnz L00", "call Add", "ret 0x10"]},
    "MSVC": {"tally": [
        "mov ebx, DWORD PTR n$[rsp]", "lea rcx, OFFSET FLAT:$SG4711 ; \"'sold', 00H\"", "call puts",
        "dec ebx", "jne SHORT L00", "ret 0"]},
    "VISUAL_STUDIO": {"tally(int)": [
        "inc dword ptr [total]", "dec ecx", "jne L00", "jmp round_up"]},
    "PERF_STDIO2": {"tally(int const*, long)": [
        "xor eax,eax", "jmp L01", "add eax,DWORD PTR [rdi]", "add rdi,0x4", "dec rsi", "jns L00",
        "call 0x7e001150", "ret"]},
    "PERF_STDIO": {"tally": [
        "ldr w2, [x0], #4", "add w3, w3, w2", "cbnz w2, L00", "mov w0, #0x2a", "ret"]},
    "PERF_TUI": {"tally": [
        "xor %eax,%eax", "add (%rdi),%eax", "add $0x4,%rdi", "dec %rsi", "jne L00", "ret"]},
    "JIT_DISASM": {"Shop.Till:Tally(int):double": [
        "mov rax, 0xD1FFAB1E ; Shop.Item; bbWeight=1",
        "mov ecx, dword ptr [(reloc)] ; data for Shop.Till:s_count",
        "lea rdx, [reloc @RWD08] ; jump table", "jmp rdx",
        "vmulsd xmm0, xmm0, qword ptr [reloc @RWD00] ; 1.25; bbWeight=3.50",
        "call [Shop.Till:Round(double):double]", "dec edi", "jg SHORT L00", "ret ; bbWeight=1"]},
    "JIT_DISASM_ARM64": {"Shop.Till:Count():int": [
        "movz x0, #0xd1ffab1e ; box for Shop.Till:s_total", "movk x0, #0xd1ffab1e LSL #16",
        "movk x0, #0xd1ffab1e LSL #32", "ldr w1, [x0, #0x08]", "cbz w1, L00", "ret lr"]},
    "BENCHMARK": {"Shop.Bench.Tally()": [
        "sub rsp,28", "lea eax,[rax-10]", "inc edx",
        "call qword ptr [7FF920C40A8] ; code for Shop.Till.Round(Double, Int32)", "jne short L00",
        "ret"]},
    "MONO_WINDOWS": {"Shop.Till:Tally (int)": [
        "mov %ecx,%eax", "nop", "dec %eax", "jg L00", "repz retq"]},
    "MONO_MAC": {"Shop.Till:Tally (int)": ["movl %edi, %eax", "decl %eax", "jg L00", "retq"]},
    "MONO_ALLOCATOR": {"Shop.Till:Tally (int)": [
        "iconst %ecx <- [7]", "int_neg %ecx <- %ecx clobbers: 1", "move %eax <- %ecx"]},
    "OBJDUMP": {"tally": [
        "movabs $0x1122334455667788,%rax", "call shop::round(double)", "jne L00", "ret"]},
    "OTOOL": {"_tally": ["subs w0, w0, #0x1", "b.ne L00", "ret"],
              "_main": ["adrp x0, 0", "b _tally"]},
    "GO": {"main.tally": ["DECQ AX", "JG L00", "CALL main.round(SB)", "RET"]},
    "ASSEMBLY": {
        "tally": ['leaq .LC0(%rip), %rdi ; "a  \\"b\\"; # c\\n"', "lock; incl (%rsi)", "pause",
                  "decl %ecx", "jnz L01", "mulsd .LC1(%rip), %xmm0 ; 2.5",
                  "js L02", "jne L00", "ret", "call abort@PLT"]},
    "EXPLORER": {
        "shop::tally(int const*, long)": [
            "xor eax, eax", "add eax, DWORD PTR [rdi]", "dec rsi", "jne L00", "ret"],
        "main": ["mov esi, 4", "jmp shop::tally(int const*, long)"]},
    "BARE": {"(unnamed)": [
        "mov x2, xzr", "ldr x3, [x0], #8", "subs x1, x1, #1", "b.ne L00", "ret"]},
    "PERFASM": {"shop.Till::tally": [
        "mov $0xf8001234,%r10d ; {metadata('Till')}", "add 0x10(%rsi),%eax ; iadd", "jne L01",
        "jmpq L00"]},
}

SAMPLES = {name: globals()[name] for name in EXPECTED}
