/* What each key does. Where the page has a key for the same thing, it is that one. */
#include "tui/sheet.h"

#include <curses.h>
#include <string.h>

enum { ESCAPE = 27, DELETE = 127, WHEEL_LINES = 3, SHIFT_COLUMNS = 8 };

static void move_by(struct app *app, long lines)
{
    struct screen *screen = app->screen;
    long last = (long)screen->count - 1, to = (long)screen->cursor + lines;
    screen->cursor = (size_t)(to < 0 || last < 0 ? 0 : to > last ? last : to);
}

static void scroll_by(struct app *app, long lines)
{
    long top = (long)app->screen->top + lines;
    app->screen->top = (size_t)(top < 0 ? 0 : top);
    move_by(app, lines);
}

/* Each action is told which of its keys was pressed. */

static void move_row(struct app *app, int which)
{
    move_by(app, which ? -1 : 1);
}

static void move_far(struct app *app, int which)
{
    long lines = which < 2 ? app->body_height : (long)app->screen->count;
    scroll_by(app, which % 2 ? -lines : lines);
}

static void move_across(struct app *app, int which)
{
    struct screen *screen = app->screen;
    if (screen->sheet && screen->sheet->is_split && !screen->shift && screen->side != which &&
        screen->functions[which])
        screen->side = which;
    else if (which || screen->shift)
        screen->shift += which ? SHIFT_COLUMNS : -SHIFT_COLUMNS;
}

static void enter(struct app *app, int which)
{
    (app->screen->sheet ? follow : open_entry)(app);
}

static void go_back(struct app *app, int which)
{
    struct screen *screen = app->screen;
    if (screen->jump_count)
        go_to(app, screen, screen->jumps[--screen->jump_count],
              screen->sheet->pair ? screen->side : 0);
    else if (screen->before)
        close_screen(app);
}

static void narrow_list(struct app *app)
{
    app->screen->cursor = 0;
    refresh_screen(app, true);
}

static void search(struct app *app, int which)
{
    struct screen *screen = app->screen;
    if (screen->sheet) {
        char text[sizeof screen->search] = "";
        if (!ask(app, "Find: ", text, sizeof text, NULL))
            return;
        if (*text)
            memcpy(screen->search, text, sizeof text);
        find_in_code(app);
        return;
    }
    *screen->search = '\0';
    if (!ask(app, "/", screen->search, sizeof screen->search, narrow_list))
        *screen->search = '\0';
    narrow_list(app);
}

static void clear_marks(struct app *app, int which)
{
    struct screen *screen = app->screen;
    app->has_register = false;
    if (screen->sheet) {
        screen->sheet->anchor = NONE;
    } else if (*screen->search) {
        *screen->search = '\0';
        narrow_list(app);
    } else if (screen->kind == HELP) {
        close_screen(app);
    }
}

static void step_through(struct app *app, int which)
{
    step_on(app, which ? -1 : 1);
}

static void move_function(struct app *app, int which)
{
    const struct screen *list = app->screen;
    while (list && list->kind != FUNCTIONS && list->kind != PAIRS)
        list = list->before;
    if (!list)
        return;
    while (app->screen != list)
        close_screen(app);
    move_row(app, which);
    open_entry(app);
}

static void list_calls(struct app *app, int which)
{
    const struct screen *from = app->screen;
    struct screen screen = {which ? CALLEES : CALLERS, .benchmark = from->benchmark,
                            .side = from->side};
    hotasm_pair pair = {sizeof pair};
    if (from->kind == PAIRS && from->count &&
        hotasm_get_pair(report_of(from), from->entries[from->cursor].index, &pair))
        memcpy(screen.functions, pair.function, sizeof pair.function);
    else if (from->sheet)
        memcpy(screen.functions, from->functions, sizeof from->functions);
    else if (from->count)
        screen.functions[from->side] = from->entries[from->cursor].function;
    screen.side = from->kind == PAIRS || !screen.functions[screen.side]
                      ? screen.functions[1] != NULL
                      : screen.side;
    if (screen.functions[screen.side])
        open_screen(app, screen);
}

static void mark_register(struct app *app, int which)
{
    cycle_register(app);
}

static void fold(struct app *app, int which)
{
    app->unfolded ^= which;
    if (which)
        lay_out(app, app->screen);
    else
        flip_fold(app);
}

static void flip(struct app *app, int which)
{
    bool *switches[] = {&app->settings.source, &app->inlined,
                        &app->counts,          &app->settings.addresses,
                        &app->settings.bytes,  &app->settings.side_by_side};
    *switches[which] ^= true;
    if (app->screen->sheet && (which < 2 || which == 5))
        lay_out(app, app->screen);
}

static void flip_split(struct app *app, int which)
{
    flip(app, 5);
}

static void next_basis(struct app *app, int which)
{
    app->basis = (app->basis + 1) % BASES;
}

static void choose(struct app *app, int which)
{
    static const enum choice choices[] = {EVENT, THREAD, SYNTAX};
    cycle_choice(app, choices[which]);
}

static void flip_noise(struct app *app, int which)
{
    cycle_choice(app, STRICT);
}

static void take_rows(struct app *app, int which)
{
    struct sheet *sheet = app->screen->sheet;
    if (which)
        (which == 1 ? copy_selection : write_selection)(app);
    else
        sheet->anchor = sheet->anchor == NONE ? sheet->lines[app->screen->cursor].step : NONE;
}

static void show_help(struct app *app, int which)
{
    if (app->screen->kind == HELP)
        close_screen(app);
    else
        open_screen(app, (struct screen){HELP, .benchmark = app->screen->benchmark});
}

static void leave(struct app *app, int which)
{
    app->has_ended = true;
}

static const struct binding {
    const char *keys, *names, *help;
    void (*act)(struct app *app, int which);
    bool needs_code;
} bindings[] = {
    {"jk", "j k", "Next and previous row; the arrows and the mouse work too", move_row},
    {" \2Gg", "Space ^B G g", "A page down or up; the end, the start", move_far},
    {"hl", "h l", "Left and right side, then scroll sideways", move_across},
    {"\r", "Enter", "Open a function or a fold; follow a branch or call", enter},
    {"\b", "Backspace", "Go back", go_back},
    {"/f", "/ f", "Search the list, or find in the code; empty finds the next", search},
    {"np", "n p", "Next and previous change, or hottest row", step_through, true},
    {"][", "] [", "Next and previous function", move_function, true},
    {"<>", "< >", "Callers; callees", list_calls},
    {"u", "u", "Highlight each of the row's registers in turn", mark_register, true},
    {"\033", "Esc", "Highlight, select and search for nothing", clear_marks},
    {"zw", "z w", "Open or close this fold; all folds", fold, true},
    {"sicab", "s i c a b", "Source, inlined frames, counts, addresses, bytes", flip},
    {"d", "d", "Next denominator", next_basis},
    {"eTS", "e T S", "Next event, thread, syntax", choose},
    {"|", "|", "Unified or side by side", flip_split},
    {"x", "x", "Strict mode: also address, padding and comment changes", flip_noise},
    {"vyW", "v y W", "Select from here; copy; write as Markdown", take_rows, true},
    {"?", "?", "This list", show_help},
    {"q", "q", "Leave", leave},
};

bool key_help(size_t index, const char **keys, const char **help)
{
    if (index > COUNT(bindings))
        return false;
    *keys = index < COUNT(bindings) ? bindings[index].names : "- + ~ > ?";
    *help = index < COUNT(bindings) ? bindings[index].help
                                    : "Signs: removed, added, other registers, moved, unverified";
    return true;
}

static int plain_key(int key)
{
    static const int others[][2] = {{KEY_DOWN, 'j'},  {KEY_UP, 'k'},         {KEY_LEFT, 'h'},
                                    {KEY_RIGHT, 'l'}, {KEY_NPAGE, ' '},      {KEY_PPAGE, '\2'},
                                    {KEY_END, 'G'},   {KEY_HOME, 'g'},       {KEY_ENTER, '\r'},
                                    {'\n', '\r'},     {KEY_BACKSPACE, '\b'}, {DELETE, '\b'}};
    for (size_t i = 0; i < COUNT(others); i++) {
        if (others[i][0] == key)
            return others[i][1];
    }
    return key;
}

/* A click on the line that has the cursor already is Enter. */
static void take_mouse(struct app *app)
{
    struct screen *screen = app->screen;
    MEVENT event;
    if (getmouse(&event) != OK)
        return;
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        scroll_by(app, event.bstate & BUTTON4_PRESSED ? -WHEEL_LINES : WHEEL_LINES);
    size_t below = (size_t)(event.y - app->body_top);
    if (!(event.bstate & BUTTON1_PRESSED) || below >= (size_t)app->body_height ||
        screen->top + below >= screen->count)
        return;
    if (screen->sheet && screen->sheet->is_split && screen->functions[event.x >= COLS / 2])
        screen->side = event.x >= COLS / 2;
    if (screen->cursor == screen->top + below)
        enter(app, 0);
    else
        screen->cursor = screen->top + below;
}

void take_key(struct app *app, int key)
{
    if (key == KEY_MOUSE)
        take_mouse(app);
    key = plain_key(key);
    for (const struct binding *each = bindings;
         key > 0 && key < DELETE && each < bindings + COUNT(bindings); each++) {
        const char *found = strchr(each->keys, key);
        if (found && (app->screen->sheet || !each->needs_code))
            each->act(app, (int)(found - each->keys));
    }
}

bool ask(struct app *app, const char *prompt, char *text, size_t size,
         void (*changed)(struct app *app))
{
    for (size_t length = strlen(text);;) {
        tell(app, "%s%s_", prompt, text);
        draw(app);
        *app->message = '\0';
        int key = getch(), plain = plain_key(key);
        if (key == ERR || key == ESCAPE || plain == '\r')
            return plain == '\r';
        while (plain == '\b' && length && (text[--length] & 0xc0) == 0x80) {
        }
        if (key >= ' ' && key < 256 && key != DELETE && length + 1 < size)
            text[length++] = (char)key;
        text[length] = '\0';
        if (changed)
            changed(app);
    }
}
