/* simpleserial_v1.c - version 1.1: a letter, hex digits and a newline.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "platform.h"
#include "simpleserial.h"

const uint32_t serial_baud = 38400;

static int ends_line(uint8_t c) { return c == '\n' || c == '\r'; }

static int digit_value(uint8_t c) {
  if (c >= '0' && c <= '9')
    return c - '0';
  c |= 0x20;
  return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

enum serial_status serial_receive(struct serial_packet *packet) {
  /* A host that connects sends a run of 'x' with no newline. */
  do
    packet->command = platform_read();
  while (ends_line(packet->command) || packet->command == 'x');

  /* A bad line is read to its end too, so that the next starts clean. */
  enum serial_status status = SERIAL_OK;
  size_t digits = 0;
  for (uint8_t c = platform_read(); !ends_line(c); c = platform_read()) {
    const int value = digit_value(c);
    if (value < 0) {
      status = SERIAL_BAD_FRAME;
    } else if (digits == 2 * sizeof packet->data) {
      status = SERIAL_BAD_LENGTH;
    } else {
      uint8_t *byte = &packet->data[digits / 2];
      *byte = (uint8_t)(digits++ % 2 ? *byte | value : value << 4);
    }
  }
  packet->length = (uint8_t)(digits / 2);
  return status == SERIAL_OK && digits % 2 ? SERIAL_BAD_LENGTH : status;
}

void serial_send(uint8_t command, const uint8_t *data, size_t length) {
  static const uint8_t digits[] = "0123456789ABCDEF";
  platform_write(command);
  for (size_t i = 0; i < length; ++i) {
    platform_write(digits[data[i] >> 4]);
    platform_write(digits[data[i] & 15]);
  }
  platform_write('\n');
}

uint8_t serial_answer_query(uint8_t letter,
                            const struct serial_command *commands,
                            size_t count) {
  enum { VERSION_1_1 = 1, QUERIES = 3 };
  /* Each command's letter, length and flags. */
  uint8_t list[3 * (QUERIES + SERIAL_MAX_COMMANDS)] = {'v', 0, 0,  'w',
                                                       0,   0, 'y'};
  const uint8_t total = (uint8_t)(QUERIES + count);
  switch (letter) {
  case 'v':
    return VERSION_1_1; /* In the place of the status. */
  case 'w':
    for (size_t i = 0; i < count; ++i) {
      list[3 * (QUERIES + i)] = commands[i].letter;
      list[3 * (QUERIES + i) + 1] = commands[i].length;
    }
    serial_send('r', list, 3 * (size_t)total);
    return SERIAL_OK;
  case 'y':
    serial_send('r', &total, 1);
    return SERIAL_OK;
  default:
    return SERIAL_BAD_COMMAND;
  }
}

void serial_acknowledge(uint8_t status) { serial_send('z', &status, 1); }
