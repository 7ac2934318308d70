/* A task that was written with a model and no provider means a model of the default provider. */
#pragma once

/* Call before that default changes. It saves the provider in each such task, or exits. */
void task_models_pin(void);
