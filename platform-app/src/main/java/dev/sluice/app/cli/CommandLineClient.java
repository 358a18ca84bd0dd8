package dev.sluice.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code sluice submit}, {@code export} and {@code apply}. */
@Command(
        name = "sluice",
        subcommands = {SubmitCommand.class, ExportCommand.class, ApplyCommand.class})
public final class CommandLineClient {
    public static final Set<String> NAMES = Set.of("submit", "export", "apply");

    public static final String USAGE = """

            Or: sluice COMMAND [--help], which reads SLUICE_URL and SLUICE_KEY
              submit  sends a file of items to an action
              export  prints the settings as YAML
              apply   makes the settings those of a YAML file
            """;

    private CommandLineClient() {}

    /** Returns the exit code: 0, 1 for a failure, or 2 for wrong arguments. */
    public static int run(String[] arguments) {
        return new CommandLine(new CommandLineClient())
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setErr(new PrintWriter(System.err, true, UTF_8))
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof Failure)) {
                        throw failure;
                    }
                    command.getErr().println("sluice: " + failure.getMessage());
                    return 1;
                })
                .execute(arguments);
    }
}
