/* The subcommands. Each gets the arguments from its own name on, and gives the exit status. */
#pragma once

int tare_cli_stat(int argc, char **argv);
int tare_cli_compare(int argc, char **argv);
int tare_cli_report(int argc, char **argv);
int tare_cli_diff(int argc, char **argv);
int tare_cli_layout(int argc, char **argv);
int tare_cli_list(int argc, char **argv);
int tare_cli_doctor(int argc, char **argv);
