// Threads that take, fill and rekey at once never get the same word.
// DEFINE: %{build} = clang -O2 -pthread -I%root/include -I%root/runtime %s -o %t
// RUN: %{build} && %t | FileCheck %s
// CHECK: no word twice
// Without locks they do, unless that breaks the pool first.
// RUN: %{build} -DCONTROL && (timeout 60 %t || echo "a word twice") | FileCheck %s --check-prefix CONTROL
// CONTROL: a word twice
#include "Inputs/contention.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

// The last is a signal handler, which finds a lock held even with one core.
enum { THREADS = 2,
       ENOUGH = 300 };
static struct taker takers[THREADS + 1] = {{1}, {2}, {3}};
static char handling;

static void on_signal(int number) {
  (void)number;
  if (__atomic_test_and_set(&handling, __ATOMIC_ACQUIRE))
    return;
  act(&takers[THREADS]);
  __atomic_clear(&handling, __ATOMIC_RELEASE);
}

static void let_signals(int how) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(how, &alarm, NULL);
}

static void *run(void *taker) {
  let_signals(SIG_UNBLOCK);
  while (act(taker)) {
  }
  return NULL;
}

int main(void) {
  start_pool();
  let_signals(SIG_BLOCK);
  signal(SIGALRM, on_signal);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
  for (uint32_t source = 0, ring = 0; source < 10 * ENOUGH || ring < ENOUGH;) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; ++i)
      pthread_create(&threads[i], NULL, run, &takers[i]);
    for (int i = 0; i < THREADS; ++i)
      pthread_join(threads[i], NULL);
    if (has_repeats(takers, THREADS + 1))
      return 1;
    source = ring = 0;
    for (int i = 0; i <= THREADS; ++i) {
      source += takers[i].met_source;
      ring += takers[i].met_ring;
    }
  }
  puts("no word twice");
  return 0;
}
