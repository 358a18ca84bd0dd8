package dev.sluice.app.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that every command has. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class ClientCommand {
    @Spec
    CommandSpec spec;

    @Option(names = "--tenant", paramLabel = "NAME", description = "With the admin key, act for this tenant alone.")
    @Nullable
    String tenant;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;
}
