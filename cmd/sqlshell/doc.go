// Sqlshell runs Spark SQL over files and tables, from a prompt or a script. Run it with --help for its flags.
package main
