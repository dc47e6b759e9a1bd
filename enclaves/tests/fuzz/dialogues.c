#include "dialogues.h"

#define APP "/" GOLDEN_APP
#define STAND_IN GOLDEN_USER ":" GOLDEN_USER_HASH
#define DIALOGUE(request, reply) \
  return (dialogue) { message request, message reply }

dialogue dialogue_at(size_t index) {
  // clang-format off
  switch (index) {
    case 0: DIALOGUE(("iisb", 1, 4, "/app", 0), ("ilixt", 1, 0, GOLDEN_DATA, 54));
    case 1: DIALOGUE(("iissi", 1, 5, "/app", "data", -1), ("ilit", 1, 0, 52));
    case 2: DIALOGUE(("iissiissi", 1, 15, "/app/job-", "data", 1, 31, "digest", "a:b", 2), ("ilist", 1, 0, APP "/" GOLDEN_NUMBERED, 52));
    case 3: DIALOGUE(("iissiil", 1, 21, "/app", "data", 0, 5), ("ilist", 1, 0, APP, 52));
    case 4: DIALOGUE(("iisb", 1, 12, "/app", 1), ("iliisst", 1, 0, 2, GOLDEN_CHILD, GOLDEN_NUMBERED, 54));
    case 5: DIALOGUE(("iis", 1, 6, "/app"), ("iliiisst", 1, 0, 1, 31, "digest", STAND_IN, 54));
    case 6: DIALOGUE(("iis", 1, 103, "/a"), ("iliiss", 1, 0, 2, APP, APP "/" GOLDEN_CHILD));
    case 7: DIALOGUE(("ii", 1, 107), ("iliiss", 1, 0, 1, "digest", GOLDEN_USER));
    case 8: DIALOGUE(("iiiss", -4, 100, 0, "digest", "alice:pw"), ("ili", -4, 0));
    case 9: DIALOGUE(("iilisiiii", -8, 105, 1, "/app", 0, 0, 0, 0), ("iliiis", -1, 0, 3, 3, APP));
    case 10: DIALOGUE(("iiibissiiibisiibi", 1, 14, 1, 0, -1, "/app", "data", 0, 0, 2, 0, -1, "/app", -1, -1, 1, -1), ("iliibisibiibi", 1, 0, 1, 0, 0, APP, 2, 0, 0, -1, 1, -1));
    case 11: DIALOGUE(("iiibisbibi", 1, 22, 4, 0, -1, "/app", 0, -1, 1, -1), ("iliibixtibi", 1, 0, 4, 0, 0, GOLDEN_DATA, 54, -1, 1, -1));
    case 12: DIALOGUE(("iissi", 1, 5, "/zookeeper/quota/app/zookeeper_limits", "count=5,bytes=-1", -1), ("ilit", 1, 0, 16));
    case 13: DIALOGUE(("iisb", 1, 8, "/zookeeper", 0), ("iliisss", 1, 0, 3, "quota", "securekeeper", GOLDEN_UNDER_ZOOKEEPER));
    case 14: DIALOGUE(("iis", 1, 102, "token"), ("ilis", 1, 0, "token"));
    case 15: DIALOGUE(("iisssl", 1, 16, "a", "b", "c"), ("ilist", 1, 0, "config", 6));
    default: return (dialogue){0};
  }
  // clang-format on
}
