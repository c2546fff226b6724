"""Run a C file's ``predict`` on an emulated Cortex-M0 (QEMU) and Arduino Uno (simavr)."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

PROGRAMS = ("arm-none-eabi-gcc", "qemu-system-arm", "avr-gcc", "simavr")
UNO_FLASH, UNO_RAM = 32_256, 2048

_SMALL = "-std=gnu99 -Os -ffunction-sections -fdata-sections -Wl,--gc-sections"
_M0 = f"arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb {_SMALL} -nostartfiles --specs=nano.specs"
_AVR = f"avr-gcc -mmcu=atmega328p {_SMALL}"
#: With -icount shift=10 an instruction takes 1,024 ns, and the timer ticks at 16 MHz.
_TICKS = 16.384
_C_TYPES = {"int32": "int32_t", "float32": "float", "float64": "double"}
_LAYOUT = """
SECTIONS {
    .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.exidx*) }
    .data 0x20000000 : { *(.data*) *(.bss*) }
}
"""
_M0_MAIN = r"""
#define TIMER(offset) (*(volatile uint32_t *)(0x40008000 + (offset)))
static void host(int call, const void *argument) {
    register int r0 __asm__("r0") = call;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
static void print(uint32_t number) {
    char text[10] = {0};
    for (int i = 0; i < 8; ++i) text[i] = "0123456789abcdef"[number >> (28 - 4 * i) & 15];
    text[8] = ' ';
    host(4, text);
}
void start(void) {
    volatile uint32_t *const bottom = (uint32_t *)0x20001000, *top, *word;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    TIMER(0x508) = 3, TIMER(0x510) = 0, TIMER(0) = 1;
    for (unsigned i = 0; i < sizeof rows / sizeof *rows; ++i) {
        for (word = bottom; word < top; ++word) *word = 0xa5a5a5a5;
        TIMER(0x40) = 1;
        const int label = predict(rows[i]);
        TIMER(0x44) = 1;
        for (word = bottom; *word == 0xa5a5a5a5 && word < top;) ++word;
        print(label), print(TIMER(0x544) - TIMER(0x540)), print(4 * (top - word));
    }
    host(0x18, (void *)0x20026);
}
__attribute__((section(".vectors"))) const void *const vectors[] = {(void *)0x20004000, start};
"""
_AVR_MAIN = r"""
#include <avr/interrupt.h>
#include <avr/sleep.h>
static void print(uint16_t number) {
    for (int i = 0; i < 5; ++i) {
        while (!(UCSR0A & 1 << UDRE0)) {}
        UDR0 = i == 4 ? '\n' : "0123456789abcdef"[number >> (12 - 4 * i) & 15];
    }
}
int main(void) {
    extern char __heap_start;
    static Cell row[sizeof *rows / sizeof **rows];
    volatile char *const top = (char *)SP, *byte;
    UCSR0B = 1 << TXEN0;
    for (unsigned i = 0; i < sizeof rows / sizeof *rows; ++i) {
        memcpy_P(row, rows[i], sizeof row);
        for (byte = &__heap_start; byte < top; ++byte) *byte = 0x5a;
        const int label = predict(row);
        for (byte = &__heap_start; *byte == 0x5a && byte < top;) ++byte;
        print(label), print(top - byte);
    }
    cli();
    sleep_mode();
}
"""


class Measured(NamedTuple):
    """The class of each row, and the bytes that ``predict`` needs, with the libraries it calls."""

    labels: Any
    flash: int
    #: Variables, and the deepest stack. The row is the caller's.
    ram: int
    #: For each row; not counted on the Uno.
    instructions: Any = None


def lacking() -> list[str]:
    """Return those of `PROGRAMS` that are not installed."""
    return [program for program in PROGRAMS if not shutil.which(program)]


def on_cortex_m0(source: str, rows: Any, flags: str = "") -> Measured:
    """Run the rows on the BBC micro:bit of QEMU. Their type is that which ``predict`` takes."""
    with _folder(source, _rows(rows, "") + _M0_MAIN) as folder:
        (folder / "layout.ld").write_text(_LAYOUT)
        flash, ram = _sizes(f"{_M0} {flags}", folder)
        _run(f"{_M0} {flags} -T layout.ld -e start main.c model.c -lm -o main", folder)
        board = "-M microbit -nographic -monitor none -serial none -semihosting -icount shift=10"
        printed = _run(f"qemu-system-arm {board} -kernel main", folder)
    labels, ticks, stack = np.reshape([int(word, 16) for word in printed.split()], (len(rows), 3)).T
    return Measured(labels, flash, ram + stack.max(), np.rint(ticks / _TICKS).astype(int))


def on_uno(source: str, rows: Any, flags: str = "") -> Measured:
    """Run the rows on an ATmega328P. A program that does not fit is not run, and has no labels."""
    with _folder(
        source, "#include <avr/pgmspace.h>\n" + _rows(rows, "PROGMEM") + _AVR_MAIN
    ) as folder:
        flash, ram = _sizes(f"{_AVR.replace('328p', '1284p')} {flags} -nostartfiles", folder)
        # A quarter of the RAM is left for the stack and the row.
        if flash + 4 * rows.size > UNO_FLASH - 1000 or ram > 0.75 * UNO_RAM:
            return Measured(None, flash, ram)
        _run(f"{_AVR} {flags} main.c model.c -lm -o main", folder)
        printed = _run("simavr -m atmega328p -f 16000000 main", folder)
    words = re.findall(r"(?<=m)[0-9a-f]{4}(?=\.)", printed)
    labels, stack = np.reshape([int(word, 16) for word in words], (len(rows), 2)).T
    return Measured(labels, flash, ram + stack.max())


def _rows(rows: Any, place: str) -> str:
    cells = ",\n".join(str(row).replace("nan", "NAN") for row in rows.tolist())
    return (
        f"#include <math.h>\n#include <stdint.h>\ntypedef {_C_TYPES[rows.dtype.name]} Cell;\n"
        f"int predict(const Cell *row);\nstatic const Cell rows[][{rows.shape[1]}] {place} = {{\n"
        f"{cells.replace('[', '{').replace(']', '}')}\n}};\n"
    )


def _sizes(compiler: str, folder: Path) -> tuple[int, int]:
    """Link only what ``predict`` reaches, and return its flash and its variables."""
    _run(f"{compiler} -e predict model.c -lm -o alone", folder)
    sizes = _run(f"{compiler.split()[0].removesuffix('gcc')}size alone", folder)
    text, data, bss = map(int, sizes.splitlines()[1].split()[:3])
    return text + data, data + bss


@contextmanager
def _folder(model: str, main: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "model.c").write_text(model)
        Path(name, "main.c").write_text(main)
        yield Path(name)


def _run(command: str, folder: Path) -> str:
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return done.stdout + done.stderr
