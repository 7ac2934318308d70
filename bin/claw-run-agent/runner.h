/* Turns records into replies. */
#pragma once

int runner_run(void); /* the exit status */
