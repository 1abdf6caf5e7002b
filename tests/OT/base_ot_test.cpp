#include <gtest/gtest.h>

#include <set>

#include "Core/errors.h"
#include "OT/punctured_trees.h"

namespace marbled {
namespace {

class BaseOt : public ::testing::Test {
 protected:
  Prg random{{1, 5}};
  Digest context = random.next<Digest>();
  Block choices = random.next<Block>();
  BaseOtSender sender{context, random};
  BaseOtReceiver receiver{context, choices, random};
};

size_t distinct(const KeyPairs& keys) {
  std::set<Word> all;
  for (const auto& [zero, one] : keys) all.insert({zero.low, one.low});
  return all.size();
}

TEST_F(BaseOt, TheReceiverGetsTheChosenKeysOnly) {
  const KeyPairs pairs = sender.keys(receiver.message());
  const ChosenKeys chosen = receiver.keys(sender.message());
  for (size_t i = 0; i < base_ot_count; ++i) EXPECT_EQ(chosen[i], pairs[i][choices.bit(i)]);
  EXPECT_EQ(distinct(pairs), 2 * base_ot_count);
}

TEST_F(BaseOt, RepeatedPointsGiveDistinctKeys) {
  PointPairs repeated;
  repeated.fill({receiver.message()[0][0], receiver.message()[0][0]});
  EXPECT_EQ(distinct(sender.keys(repeated)), 2 * base_ot_count);
}

TEST_F(BaseOt, KeysDependOnTheSessionAndTheWholeTranscript) {
  const BaseOtSender elsewhere(random.next<Digest>(), random);
  EXPECT_NE(elsewhere.keys(receiver.message())[0][choices.bit(0)], receiver.keys(elsewhere.message())[0]);
  PointPairs changed = receiver.message();
  changed.back() = changed.front();
  EXPECT_NE(sender.keys(changed)[0], sender.keys(receiver.message())[0]);
}

TEST_F(BaseOt, RefusesTheIdentityAndInvalidPoints) {
  Point stray_bit = sender.message(), no_point;
  stray_bit.back() |= 0x80;
  no_point.fill(0x7f);
  for (const Point& bad : {Point{}, stray_bit, no_point}) {
    PointPairs pairs = receiver.message();
    pairs[3][1] = bad;
    EXPECT_THROW(sender.keys(pairs), CheckFailed);
    EXPECT_THROW(receiver.keys(bad), CheckFailed);
  }
}

class Trees : public ::testing::Test {
 protected:
  Leaves punctured(const TreeMessage& sent) const {
    ChosenKeys chosen;
    for (size_t i = 0; i < base_ot_count; ++i) chosen[i] = base[i][1 - delta.bit(i)];
    return puncture_trees({}, chosen, delta, sent);
  }

  /// How many leaves the holder of delta has right, of the 15 in each tree that it should have.
  size_t agreeing(const Leaves& held) const {
    size_t count = 0;
    for (size_t i = 0; i < held.size(); ++i) {
      size_t missing = 0;
      for (size_t bit = 0; bit < tree_depth; ++bit) missing |= delta.bit(bit * tree_count + i % tree_count) << bit;
      count += held[i].rounds[0] == leaves[i ^ missing * tree_count].rounds[0] ? 1 : 0;
    }
    return count;
  }

  Prg random{{2, 5}};
  Block delta = random.next<Block>();
  KeyPairs base = random.next<KeyPairs>();
  TreeMessage message;
  Leaves leaves = grow_trees({}, base, random, message);
};

TEST_F(Trees, AllLeavesButOneArrive) { EXPECT_EQ(agreeing(punctured(message)), (tree_leaves - 1) * tree_count); }

TEST_F(Trees, ACorruptLevelAbortsExactlyWhenItIsUsed) {
  for (size_t level = 0; level < tree_depth; ++level) {
    for (const Word side : {0, 1}) {
      TreeMessage bad = message;
      bad.trees[5].masked_sums[level][side].low ^= 1;
      if (side == delta.bit(level * tree_count + 5)) {
        EXPECT_EQ(agreeing(punctured(bad)), (tree_leaves - 1) * tree_count);
      } else {
        EXPECT_THROW(punctured(bad), CheckFailed);
      }
    }
  }
}

}  // namespace
}  // namespace marbled
