package dev.sluice.system;

import dev.sluice.local.LocalPostgres;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A backup of the database, as the manual has one made. */
public record Dump(Servers servers, Path file) {

    public static Dump of(Servers servers) {
        Dump dump = new Dump(servers, Scratch.folder().resolve("dump.sql"));
        dump.run("pg_dump", "--file=" + dump.file);
        return dump;
    }

    public String text() throws IOException {
        return Files.readString(file);
    }

    public void restore() {
        run(
                "psql",
                "--set=ON_ERROR_STOP=1",
                "--command=DROP SCHEMA public CASCADE; CREATE SCHEMA public",
                "--file=" + file);
    }

    private void run(String program, String... options) {
        List<String> command =
                new ArrayList<>(List.of(Project.program(program).toString(), "--username=" + LocalPostgres.USER));
        Collections.addAll(command, options);
        command.add(servers.jdbcUrl().replaceAll("^jdbc:|\\?.*", ""));
        ProcessBuilder process = new ProcessBuilder(command);
        process.environment().put("PGPASSWORD", servers.postgres().password());
        Programs.run(process);
    }
}
