/* simpleserial_v2.c - version 2.1: byte-stuffed frames with a CRC.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "platform.h"
#include "simpleserial.h"

const uint32_t serial_baud = 230400;

/* Command, subcommand, length, data, CRC. Answers have no subcommand. */
enum { HEADER = 3, MAX_FRAME = HEADER + SERIAL_MAX_DATA + 1 };

static uint8_t crc_of(const uint8_t *bytes, size_t size) {
  unsigned crc = 0;
  for (size_t i = 0; i < size; ++i) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; ++bit)
      crc = crc << 1 ^ (crc & 0x80 ? 0x4d : 0);
  }
  return (uint8_t)crc;
}

/* On the wire a zero ends the frame. Each run of other bytes is preceded by its
 * length plus one, and a zero is understood between two runs. */
static enum serial_status read_frame(uint8_t frame[MAX_FRAME], size_t *size) {
  uint8_t left;
  do
    left = platform_read();
  while (left == 0);

  *size = 0;
  for (uint8_t byte = platform_read(); byte != 0; byte = platform_read()) {
    if (--left == 0) {
      left = byte;
      byte = 0;
    }
    if (*size < MAX_FRAME)
      frame[*size] = byte;
    ++*size;
  }
  if (left != 1)
    return SERIAL_BAD_FRAME;
  return *size > HEADER && *size <= MAX_FRAME ? SERIAL_OK : SERIAL_BAD_LENGTH;
}

static void write_frame(const uint8_t *frame, size_t size) {
  for (size_t start = 0; start <= size; ++start) {
    size_t end = start;
    while (end < size && frame[end] != 0)
      ++end;
    platform_write((uint8_t)(end - start + 1));
    for (; start < end; ++start)
      platform_write(frame[start]);
  }
  platform_write(0);
}

/* ChipWhisperer's library sends 'p' and 'k' as two subcommands of command 1. */
static uint8_t letter_of(uint8_t command, uint8_t subcommand) {
  if (command == 1 && subcommand == 1)
    return 'p';
  return command == 1 && subcommand == 2 ? 'k' : command;
}

enum serial_status serial_receive(struct serial_packet *packet) {
  uint8_t frame[MAX_FRAME];
  size_t size;
  const enum serial_status status = read_frame(frame, &size);
  if (status != SERIAL_OK)
    return status;
  if (frame[2] != size - HEADER - 1)
    return SERIAL_BAD_LENGTH;
  if (frame[size - 1] != crc_of(frame, size - 1))
    return SERIAL_BAD_CRC;

  packet->command = letter_of(frame[0], frame[1]);
  packet->length = frame[2];
  for (size_t i = 0; i < packet->length; ++i)
    packet->data[i] = frame[HEADER + i];
  return SERIAL_OK;
}

void serial_send(uint8_t command, const uint8_t *data, size_t length) {
  uint8_t frame[MAX_FRAME];
  frame[0] = command;
  frame[1] = (uint8_t)length;
  for (size_t i = 0; i < length; ++i)
    frame[2 + i] = data[i];
  frame[2 + length] = crc_of(frame, 2 + length);
  write_frame(frame, 2 + length + 1);
}

uint8_t serial_answer_query(uint8_t letter,
                            const struct serial_command *commands,
                            size_t count) {
  enum { VERSION_2_1 = 3, QUERIES = 2 };
  uint8_t letters[QUERIES + SERIAL_MAX_COMMANDS] = {'v', 'w'};
  switch (letter) {
  case 'v':
    serial_send('r', (const uint8_t[]){VERSION_2_1}, 1);
    return SERIAL_OK;
  case 'w':
    for (size_t i = 0; i < count; ++i)
      letters[QUERIES + i] = commands[i].letter;
    serial_send('r', letters, QUERIES + count);
    return SERIAL_OK;
  default:
    return SERIAL_BAD_COMMAND;
  }
}

void serial_acknowledge(uint8_t status) { serial_send('e', &status, 1); }
