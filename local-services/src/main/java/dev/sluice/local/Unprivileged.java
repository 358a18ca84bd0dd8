package dev.sluice.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** PostgreSQL refuses to run as root. This gives the words to put before its commands so that it doesn't have to. */
final class Unprivileged {
    private static final String NOBODY = "65534";

    private Unprivileged() {}

    static List<String> prefixFor(Path folder) throws IOException {
        if (!Commands.run(List.of("id", "-u")).equals("0")) {
            return List.of();
        }
        // In a user namespace it keeps root's files, so the folder can be anywhere.
        if (Files.getAttribute(folder, "unix:uid").equals(0)
                && Commands.attempt("unshare", "-U", "true").isPresent()) {
            return List.of("unshare", "-U");
        }
        // Containers often forbid namespaces. The capability lets it pass through folders such as /root.
        Commands.run(List.of("chown", "-R", NOBODY + ":" + NOBODY, folder.toString()));
        return List.of(
                "setpriv",
                "--reuid",
                NOBODY,
                "--regid",
                NOBODY,
                "--clear-groups",
                "--securebits",
                "+no_setuid_fixup",
                "--inh-caps",
                "+dac_override",
                "--ambient-caps",
                "+dac_override");
    }
}
