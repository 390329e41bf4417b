/* simpleserial.h - the target's side of the SimpleSerial protocol.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef EXAMPLE_SIMPLESERIAL_H
#define EXAMPLE_SIMPLESERIAL_H

#include <stddef.h>
#include <stdint.h>

enum { SERIAL_MAX_DATA = 249, SERIAL_MAX_COMMANDS = 32 };

enum serial_status {
  SERIAL_OK,
  SERIAL_BAD_COMMAND,
  SERIAL_BAD_CRC,
  SERIAL_BAD_LENGTH = 4,
  SERIAL_BAD_FRAME,
  SERIAL_FIRST_USER_STATUS = 0x10
};

struct serial_packet {
  uint8_t command, length, data[SERIAL_MAX_DATA];
};

/* The usual bit rate of this version of the protocol. */
extern const uint32_t serial_baud;

struct serial_command {
  uint8_t letter, length;
  /* Returns the status. */
  uint8_t (*run)(const uint8_t *data);
};

/* Answers packets for ever: up to SERIAL_MAX_COMMANDS commands, and the
 * protocol's own queries. */
__attribute__((noreturn)) void
serial_serve(const struct serial_command *commands, size_t count);
void serial_send(uint8_t command, const uint8_t *data, size_t length);
/* The rest is between simpleserial.c and the file of one version. */

/* Waits for one packet, and returns what is wrong with it. */
enum serial_status serial_receive(struct serial_packet *packet);

/* The status of the query that is named, or SERIAL_BAD_COMMAND. */
uint8_t serial_answer_query(uint8_t letter,
                            const struct serial_command *commands,
                            size_t count);

/* Ends the answer to every packet. */
void serial_acknowledge(uint8_t status);

#endif
