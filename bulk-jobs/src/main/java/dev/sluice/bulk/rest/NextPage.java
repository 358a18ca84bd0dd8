package dev.sluice.bulk.rest;

import dev.sluice.bulk.source.SourceFailure;
import dev.sluice.bulk.template.Placeholder;
import dev.sluice.core.http.Reply;
import dev.sluice.core.problem.Problem;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** Finds in a reply where an API's next page is. */
final class NextPage {
    private static final Pattern LINK = Pattern.compile("<([^<>]*)>([^<]*)");
    private static final Pattern IS_NEXT =
            Pattern.compile("(?i);\\s*rel\\s*=\\s*(\"([^\"]*\\s)?next(\\s[^\"]*)?\"|next\\b)");
    private static final List<String> SAYS_MORE = List.of("has_more", "hasMore", "more");

    private NextPage() {}

    /** Empty on the last page. */
    static Optional<String> in(Reply reply, JsonNode body, @Nullable JsonPointer nextFrom) {
        Optional<String> next = nextFrom == null ? linked(reply) : pointedAt(body.at(nextFrom));
        if (next.isEmpty()
                && SAYS_MORE.stream().anyMatch(field -> body.path(field).booleanValue(false))) {
            throw SourceFailure.forGood(
                    "the reply says that there are more items, but not where. Check the source's nextFrom");
        }
        return next;
    }

    /** The credentials go with each request, so the address must stay on the first one's host. */
    static URI resolve(URI present, String next) {
        try {
            // Java would drop the path's last part before a bare query.
            URI address = present.resolve(next.startsWith("?") ? present.getRawPath() + next : next);
            if (originOf(address).equalsIgnoreCase(originOf(present)) && address.getRawUserInfo() == null) {
                return address;
            }
        } catch (IllegalArgumentException e) {
            throw SourceFailure.forGood("the next page's address can't be read");
        }
        throw SourceFailure.forGood("the next page's address leaves the source's host");
    }

    private static String originOf(URI address) {
        int usual = "https".equalsIgnoreCase(address.getScheme()) ? 443 : 80;
        return address.getScheme() + "://" + address.getHost() + ":"
                + (address.getPort() < 0 ? usual : address.getPort());
    }

    private static Optional<String> linked(Reply reply) {
        return LINK.matcher(reply.header("Link").orElse(""))
                .results()
                .filter(link -> IS_NEXT.matcher(link.group(2)).find())
                .map(link -> link.group(1))
                .findFirst();
    }

    private static Optional<String> pointedAt(JsonNode next) {
        if (next.isString() || next.isNumber()) {
            return Optional.of(Placeholder.textOf(next)).filter(text -> !text.isEmpty());
        }
        if (next.isMissingNode() || next.isNull() || !next.booleanValue(true)) {
            return Optional.empty();
        }
        throw SourceFailure.forGood(
                "nextFrom points at " + Problem.quote(next) + ", which is neither a cursor nor an address");
    }
}
