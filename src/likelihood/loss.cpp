#include "likelihood/loss.h"

#include "likelihood/family.h"
#include "linalg/products.h"

namespace pcridge {

Loss::Loss(const Data& data, const Family& family, Sample sample)
    : family_(family),
      sample_(std::move(sample)),
      offset_(product(select_rows(data.offset, sample_.rows), family.contrasts().transpose())) {}

std::vector<std::unique_ptr<Loss>> Family::held_out_losses(const Data& data, Index fold) const {
  std::vector<std::unique_ptr<Loss>> losses;
  losses.push_back(judging_loss(data, data.test_sample(fold)));
  return losses;
}

}  // namespace pcridge
