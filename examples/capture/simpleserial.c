/* simpleserial.c - from packets to commands, in either version.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "simpleserial.h"

static uint8_t serve_packet(const struct serial_command *commands,
                            size_t count) {
  struct serial_packet packet;
  const enum serial_status status = serial_receive(&packet);
  if (status != SERIAL_OK)
    return (uint8_t)status;
  for (size_t i = 0; i < count; ++i)
    if (commands[i].letter == packet.command)
      return commands[i].length == packet.length ? commands[i].run(packet.data)
                                                 : SERIAL_BAD_LENGTH;
  /* Some hosts pad a query with a byte, so its data is ignored. */
  return serial_answer_query(packet.command, commands, count);
}

void serial_serve(const struct serial_command *commands, size_t count) {
  if (count > SERIAL_MAX_COMMANDS)
    __builtin_trap();
  for (;;)
    serial_acknowledge(serve_packet(commands, count));
}
