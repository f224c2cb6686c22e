#include "live/program.h"

struct ha_program *ha_program_of(const struct ha_live *live, uint32_t pid)
{
    uint32_t at = ha_map_get(&live->program_of_pid, pid, 0);
    return at == HA_NONE || live->programs.items[at]->has_ended ? NULL : live->programs.items[at];
}

ha_error *ha_program_enter(struct ha_live *live, uint32_t pid, struct ha_program **program)
{
    if ((*program = ha_program_of(live, pid)))
        return NULL;
    uint32_t *at = ha_map_place(&live->program_of_pid, pid, 0);
    NEED(at && ha_vec_reserve(&live->programs, live->programs.count + 1));
    struct ha_program *made = *program = malloc(sizeof *made);
    NEED(made);
    *made = (struct ha_program){.live = live,
                                .pid = pid,
                                .process = HA_PROCESS_INIT,
                                .copies.snapshots = {&made->process, .budget = &live->copy_budget}};
    *at = (uint32_t)live->programs.count;
    live->programs.items[live->programs.count++] = made;
    return NULL;
}

static void close_file(struct ha_live_file *file)
{
    if (file->path)
        close(file->fd);
    free(file->path);
    ha_buffer_deinit(&file->unread);
    *file = (struct ha_live_file){0};
}

void ha_program_close_files(struct ha_program *program)
{
    close_file(&program->dump);
    close_file(&program->map);
}

static void naming_deinit(struct ha_naming *naming)
{
    ha_vec_free(&naming->callees);
    ha_vec_free(&naming->helpers);
    ha_map_deinit(&naming->callee_of_call);
    ha_vec_free(&naming->addresses);
    ha_map_deinit(&naming->index_of_address);
    ha_vec_free(&naming->fresh);
    ha_vec_free(&naming->tasks);
    ha_map_deinit(&naming->task_of_symbol);
    ha_text_map_deinit(&naming->symbol_of_name);
}

void ha_program_destroy(struct ha_program *program)
{
    ha_vec_each (hosted, &program->runtimes) {
        if (hosted->reader)
            hosted->runtime->detach(hosted->reader);
    }
    ha_vec_free(&program->runtimes);
    ha_program_close_files(program);
    naming_deinit(&program->naming);
    ha_snapshots_deinit(&program->copies.snapshots);
    ha_found_code_deinit(&program->copies.found);
    ha_vec_free(&program->folders);
    ha_process_deinit(&program->process);
    free(program);
}

void ha_program_open(struct ha_program *program)
{
    if (!program->is_open)
        ha_process_init(&program->process, program->pid);
    program->is_open = true;
}

ha_error *ha_program_host(struct ha_program *program, const struct ha_runtime *runtime)
{
    ha_vec_each (hosted, &program->runtimes) {
        if (hosted->runtime == runtime)
            return NULL;
    }
    ha_program_open(program);
    NEED(ha_vec_push(&program->runtimes, (struct ha_hosted_runtime){runtime}));
    if (runtime->attach)
        NEED(ha_vec_last(&program->runtimes).reader =
                 runtime->attach(ha_process_memory(&program->process), program->live->warnings));
    return NULL;
}

ha_error *ha_program_need_image(struct ha_program *program, const char *path)
{
    ha_image_list *images = &program->live->images;
    for (size_t i = 0; !program->image && i < images->count; i++)
        program->image = images->items[i]->pid == program->pid ? images->items[i] : NULL;
    if (program->image)
        return NULL;
    NEED(ha_vec_reserve(images, images->count + 1) &&
         (program->image = ha_jit_image_create(path, program->pid, program->live->options)));
    program->image->arch = ha_arch_host();
    images->items[images->count++] = program->image;
    return NULL;
}
