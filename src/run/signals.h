/* SIGUSR1 asks for a checkpoint. SIGINT and SIGTERM ask for one too, and then for the end. */
#pragma once

/* In order of urgency, so that the least of all ranks' is the one to act on. */
enum plea { PLEA_STOP, PLEA_CHECKPOINT, PLEA_PERIODIC_CHECKPOINT, PLEA_NONE };

/* Until there is something to save, SIGINT and SIGTERM are left to end the process. */
void signals_catch_checkpoint(void);
void signals_catch_stop(void);
void signals_release_stop(void);

/* What has been asked since the last call. */
enum plea signals_take(void);
