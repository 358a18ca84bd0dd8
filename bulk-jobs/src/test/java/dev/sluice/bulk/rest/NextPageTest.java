package dev.sluice.bulk.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.source.SourceFailure;
import dev.sluice.core.http.Reply;
import java.net.URI;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.MissingNode;

class NextPageTest {
    private static final URI PRESENT = URI.create("https://api.example/v1/people?page=1");

    @Test
    void noAddressLeavesTheHost() {
        var random = new Random(7);
        List<String> parts = List.of(
                "/",
                "//",
                "\\",
                "@",
                ":",
                "?",
                "#",
                "..",
                "https:",
                "http:",
                "api.example",
                "evil.example",
                "443",
                "8443",
                "%2F");
        int followed = 0;
        for (int trial = 0; trial < 20_000; trial++) {
            String next = random.ints(1 + random.nextInt(6), 0, parts.size())
                    .mapToObj(parts::get)
                    .collect(Collectors.joining());
            try {
                URI address = NextPage.resolve(PRESENT, next);
                assertThat(address.toString()).as(next).matches("https://api\\.example(:(443)?)?([/?#].*)?");
                followed++;
            } catch (SourceFailure refusal) {
                assertThat(refusal.result().kind()).isEqualTo(ItemResult.Kind.FAILED);
            }
        }
        assertThat(followed).isBetween(1000, 19_000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
 <a>; rel="prev", <b?x=1,2>; rel="next" | b?x=1,2
 <a>;rel=next | a
 <a>; title="x"; rel="last next" | a
 <a>; rel="next-archive", <b>; rel="last" |
 """)
    void theLinkHeaderIsReadInItsUsualForms(String header, String next) {
        var reply = new Reply(200, "", Reply.Extent.WHOLE, name -> header);

        assertThat(NextPage.in(reply, MissingNode.getInstance(), null).orElse(null))
                .isEqualTo(next);
    }
}
