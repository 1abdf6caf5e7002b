// Row-major matrices of field elements or of shares.
#pragma once

#include "Core/field.h"

namespace marbled {

/// Of a product: rows x inner, times inner x columns.
struct MatrixShape {
  size_t rows, inner, columns;

  size_t products() const { return rows * inner * columns; }
  size_t left_cells() const { return rows * inner; }
  size_t right_cells() const { return inner * columns; }
  size_t result_cells() const { return rows * columns; }
};

/// How often a program multiplies matrices of each shape.
using MatrixCounts = std::vector<std::pair<MatrixShape, size_t>>;

/// The shape, or that of the transposed product, whichever has no more columns than rows.
inline MatrixShape tall(MatrixShape shape) {
  return {std::max(shape.rows, shape.columns), shape.inner, std::min(shape.rows, shape.columns)};
}

/// The other of the two. LowGear encrypts the left matrix, which should so be the smaller.
inline MatrixShape widened(MatrixShape shape) { return {tall(shape).columns, shape.inner, tall(shape).rows}; }

Planes transposed(const Planes& matrix, size_t rows, size_t columns);

/// out += x * y, plane by plane. An operand of one plane is public, and serves every plane of the other.
void add_matrix_product(const Field& field, Planes& out, const Planes& x, const Planes& y, MatrixShape shape);

}  // namespace marbled
