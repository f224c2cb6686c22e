/* The programs of a JDK that run enough Java to be worth profiling. */
#pragma once

#define HA_JAVA_LAUNCHERS "java", "javac", "javadoc", "javap", "jar", "jdeps", "jlink", "jshell"
