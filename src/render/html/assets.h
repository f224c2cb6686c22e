/* The files of render/web, as cmake/Web.cmake embeds them. */
#pragma once

extern const char ha_html_style[];
extern const char ha_html_body[];
extern const char ha_html_script[];
/* A Content-Security-Policy that allows that style and that script, and nothing else. */
extern const char ha_html_policy[];
